import { ApiError } from '../core/api-error.ts';
import type { Outcome } from '../core/events.ts';
import { describeFault, isIgnorable, toFault } from '../core/fault.ts';
import type { Reply } from '../core/reply.ts';
import { refusesRetry } from '../protocols/upstream-errors.ts';
import { type Responder, verdictHeaders } from '../streaming/responder.ts';
import { ResponseReader, type UpstreamReply } from '../streaming/response-reader.ts';
import { plural } from '../util/text/plural.ts';
import { repairedChoices, reportedFaults, type ValidationContext } from '../validation/judge.ts';
import type { AttemptRecorder } from './attempt-recorder.ts';
import { type Judged, judgeAttempt } from './judge-candidate.ts';
import { firstBody } from './offered-tools.ts';
import type { RequestContext } from './request-context.ts';
import { replayOf } from './strategies/feedback/replay.ts';
import { withAllUsage } from './sum-usage.ts';

/** The attempt loop: ask, judge, and deliver, repair, ask again or give up. */
export class Enforcer {
  readonly #job: RequestContext;
  readonly #court: ValidationContext;
  readonly #trail: AttemptRecorder;
  readonly #answer: Responder;
  /** The attempts that were rejected and asked for again. */
  readonly #earlier: Judged[] = [];

  constructor(job: RequestContext, court: ValidationContext, trail: AttemptRecorder, answer: Responder) {
    this.#job = job;
    this.#court = court;
    this.#trail = trail;
    this.#answer = answer;
  }

  async run(): Promise<Outcome> {
    const job = this.#job;
    const trail = this.#trail;
    let body = firstBody(job, this.#court);
    for (;;) {
      trail.begin();
      const reception = new ResponseReader(job, this.#answer, body === job.request.body ? 0 : body.source.length);
      let received: UpstreamReply;
      try {
        received = await reception.result(job.upstream.send(body.source, reception, trail.attempts.length));
      } catch (error) {
        const previous = error instanceof ApiError && refusesRetry(error) && this.#earlier.pop();
        if (!previous) throw error;
        trail.failed(error);
        return this.#giveUp(previous, true);
      }

      const judged = judgeAttempt(received, reception, job, this.#court, trail);
      const { reply } = received;
      if (judged.isValid) return this.#deliver(reply, received, this.#earlier.length > 0 ? 'retried' : 'passed');

      const choices = job.settings.repair ? repairedChoices(reply.choices, judged.verdicts) : undefined;
      const replay = !choices && this.#mayRetry(received) ? replayOf(reply, judged.verdicts, job.request) : undefined;
      trail.rejected(replay?.feedback);
      if (choices) return this.#deliver({ ...reply, choices, changed: true }, received, 'repaired');
      if (!replay) return this.#giveUp(judged, false);

      this.#answer.discard(reply);
      this.#earlier.push(judged);
      body = job.protocol.retry(body, replay);
    }
  }

  #mayRetry({ reply, isTooLarge }: UpstreamReply): boolean {
    const { retries, retryBudgetMs = Number.POSITIVE_INFINITY } = this.#job.settings;
    // Once the client has a stored reply's id, its next turn would continue from the rejected attempt.
    const isSafe = !reply.unrepeatable && !(reply.stored && this.#answer.showsAttempt);
    return isSafe && !isTooLarge && this.#earlier.length < retries && this.#trail.elapsedMs < retryBudgetMs;
  }

  async #deliver(valid: Reply, received: UpstreamReply | undefined, outcome: Outcome): Promise<Outcome> {
    const { protocol, settings } = this.#job;
    const earlier = this.#earlier.map((attempt) => attempt.received.reply);
    const [first] = earlier;
    let reply = (first && protocol.afterRetry?.(valid, first)) || valid;
    if (first && settings.usage === 'sum') reply = withAllUsage(reply, earlier);
    await this.#answer.deliver(reply, received, verdictHeaders(outcome, this.#trail.attempts.length));
    return outcome;
  }

  /** `isDiscarded`: the outlet is already done with the attempt, since it was its retry that the upstream refused. */
  async #giveUp({ received, verdicts }: Judged, isDiscarded: boolean): Promise<Outcome> {
    const { onExhausted } = this.#job.settings;
    const { reply, refusal } = received;
    const attempts = this.#trail.attempts.length;
    if (onExhausted === 'pass' && verdicts.every(({ faults }) => faults.every(isIgnorable))) {
      if (refusal) throw refusal;
      return this.#deliver(reply, isDiscarded && received.isStream ? undefined : received, 'observed');
    }

    if (!isDiscarded) this.#answer.discard(reply);
    const faults = reportedFaults(verdicts).map(toFault);
    const more = faults.length > 1 ? `, and ${plural(faults.length - 1, 'more fault')}` : '';
    const message = `${faults.slice(0, 1).map(describeFault)}${more} (${plural(attempts, 'attempt')})`;
    if (onExhausted === 'message') {
      const text = `I could not make a valid tool call. ${message}`;
      const choices = reply.choices.map(() => ({ text, reasoning: '', calls: [], finish: 'stop' as const }));
      return this.#deliver({ ...reply, choices, changed: true }, undefined, 'rejected');
    }
    // 400 is the one status that no SDK sends again.
    const fields = { type: 'invalid_tool_call', code: faults[0]?.code, param: null, message, attempts, faults };
    this.#answer.fail(
      new ApiError(400, fields, { headers: { 'x-should-retry': 'false' } }),
      verdictHeaders('rejected', attempts),
    );
    return 'rejected';
  }
}

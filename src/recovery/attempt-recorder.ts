import type { About, Attempt, DropReason, Ending, Failure, Outcome } from '../core/events.ts';
import { describeFault } from '../core/fault.ts';
import type { RetryStrategyName } from '../core/options.ts';
import type { Reply, Usage } from '../core/reply.ts';
import type { UpstreamReply } from '../streaming/response-reader.ts';
import { isSound } from '../validation/judge.ts';
import { recordFailure } from './record-failure.ts';
import { endingOf, recordRepair, recordVerdict } from './record-verdict.ts';
import type { RequestContext } from './request-context.ts';
import { SecretMasker } from './secrets/secret-masker.ts';
import type { JudgedCandidate } from './strategy.ts';

const MODEL_LENGTH = 200;

const addUsage = (a: Usage | undefined, b: Usage | undefined): Usage | undefined =>
  a && b ? { ...b, input: a.input + b.input, output: a.output + b.output } : (a ?? b);

/** Keeps a record of a request's attempts, and emits the events about them. */
export class AttemptRecorder {
  readonly attempts: Attempt[] = [];
  readonly #context: RequestContext;
  readonly #startedAt = Date.now();
  readonly #started = performance.now();
  /** The attempt in progress, from its first upstream request until it has a verdict or an error. */
  #open?: Attempt;
  #openedAt = 0;
  /** The latest rejected attempt. Its event waits until it is known what the model is told about it. */
  #rejected?: Attempt;
  #isRejectionEmitted = true;
  #strategy?: RetryStrategyName;
  /** The reply that each attempt was judged on, by the attempt's position. */
  readonly #replies: Reply[] = [];
  #ending?: Ending;
  #failure?: Failure;
  /** The records hold secrets, and only masked copies are emitted. A request that is sound at once needs no masker. */
  #secrets?: SecretMasker;

  constructor(context: RequestContext) {
    this.#context = context;
  }

  get elapsedMs(): number {
    return performance.now() - this.#started;
  }

  /** A strategy is about to run. Its attempt is recorded only if it asks the upstream. */
  nextAttempt(strategy: RetryStrategyName): void {
    this.#close();
    this.#strategy = strategy;
  }

  /** An upstream request is about to be sent. One attempt may send several. */
  sending(feedback?: string[]): void {
    if (feedback && this.#rejected && this.#context.settings.capture === 'calls') this.#rejected.feedback = feedback;
    this.#emitRejection();
    if (this.#open) {
      this.#open.requests = (this.#open.requests ?? 1) + 1;
      return;
    }
    this.#openedAt = performance.now();
    const startedAt = this.#startedAt + Math.round(this.#openedAt - this.#started);
    this.#open = {
      attempt: this.attempts.length + 1,
      strategy: this.#strategy,
      startedAt,
      ms: 0,
      calls: [],
      faults: [],
    };
    this.attempts.push(this.#open);
  }

  received({ reply, firstChunkAt }: UpstreamReply): void {
    const attempt = this.#open as Attempt;
    attempt.firstChunkMs ??= firstChunkAt && firstChunkAt - this.#openedAt;
    attempt.usage = addUsage(attempt.usage, reply.usage);
    attempt.responseId = reply.id;
    attempt.responseModel = reply.model;
  }

  judged(judged: JudgedCandidate): void {
    const attempt = Object.assign(
      this.#open as Attempt,
      recordVerdict(judged, this.#context, this.attempts.length > 1),
    );
    this.#replies[attempt.attempt - 1] = judged.reply;
    this.#close();

    if (attempt.attempt > 1 || attempt.ignored || !judged.verdicts.every(isSound))
      this.#masker.learn(judged, attempt.text !== undefined);

    const { sink, about } = this.#context;
    const { requestId } = about;
    for (const fault of attempt.ignored?.map((each) => this.#masker.maskFinding(each)) ?? []) {
      const tool = fault.tool ?? undefined;
      sink.emit({ event: 'fault_ignored', requestId, tool, message: describeFault(fault), faults: [fault] });
    }
    if (!judged.validation.request.moreToolsUpstream) return;
    for (const { name } of attempt.calls.filter(({ declared }) => !declared)) {
      const tool = this.#masker.maskMessage(name);
      const message = 'The tool is not in the request and may be stored upstream, so its call was not checked.';
      sink.emit({ event: 'tool_not_checked', requestId, tool, message });
    }
  }

  /** The attempt that was just judged has faults or suspicions. `repaired` is what repair made of it, if that is sound. */
  rejected(repaired: JudgedCandidate | undefined): void {
    this.#rejected = this.attempts.at(-1) as Attempt;
    this.#rejected.repair = repaired && recordRepair(repaired, this.#context);
    this.#isRejectionEmitted = false;
  }

  /** The attempt in progress, if there is one, ends without a verdict. */
  failed(error: unknown): void {
    const { error: code, cause } = recordFailure(error, this.#context);
    this.#failure = { error: code, cause: cause && this.#masker.maskMessage(cause) };
    if (this.#open) Object.assign(this.#open, this.#failure);
    this.#close();
  }

  dropped(reason: DropReason): void {
    if (this.#open) this.#open.dropped = reason;
    this.#close();
  }

  /** The client gets `reply`, which is one that was judged or else the repair of the latest. */
  delivered(reply: Reply): void {
    const attempt = this.attempts[this.#replies.indexOf(reply)] ?? this.#rejected;
    if (attempt) attempt.delivered = true;
    this.#ending = endingOf(reply);
  }

  /** The latest rejected attempt goes to an agent that answers invalid calls itself. */
  handedBack(how: NonNullable<Attempt['handedBack']>): void {
    if (this.#rejected) this.#rejected.handedBack = how;
  }

  done(outcome: Outcome): void {
    this.#close();
    this.#emitRejection();
    const { upstream, traceparent, tracestate } = this.#context.about;
    const { elapsedMs: ms } = this;
    const attempts = this.#secrets ? this.attempts.map((each) => this.#masker.maskAttempt(each)) : this.attempts;
    const failure = outcome === 'failed' ? this.#failure : undefined;
    // The fields are spelt out, because a spread costs a measurable share of a small request.
    const { requestId, protocol, model, stream, label, agent, conversation, profile } = this.#about();
    this.#context.sink.emit({
      event: 'request_done',
      requestId,
      protocol,
      model,
      stream,
      label,
      agent,
      conversation,
      profile,
      outcome,
      ending: this.#ending,
      error: failure?.error,
      cause: failure?.cause,
      startedAt: this.#startedAt,
      ms,
      attempts,
      upstream,
      traceparent,
      tracestate,
    });
  }

  get #masker(): SecretMasker {
    const { request, settings } = this.#context;
    this.#secrets ??= new SecretMasker(request.tools, settings.pinnedTools);
    return this.#secrets;
  }

  #close(): void {
    if (this.#open) this.#open.ms = performance.now() - this.#openedAt;
    this.#open = undefined;
  }

  #emitRejection(): void {
    if (this.#isRejectionEmitted || !this.#rejected) return;
    this.#isRejectionEmitted = true;
    const event = this.#rejected.faults.length > 0 ? 'call_rejected' : 'reply_suspected';
    this.#context.sink.emit({ event, ...this.#about(), ...this.#masker.maskAttempt(this.#rejected) });
  }

  #about(): About {
    const { about, protocol, request } = this.#context;
    const { requestId, label, agent, conversation, profile } = about;
    const model = request.model.slice(0, MODEL_LENGTH);
    return { requestId, protocol: protocol.name, model, stream: request.stream, label, agent, conversation, profile };
  }
}

import { ApiError } from '../core/api-error.ts';
import type { Outcome } from '../core/events.ts';
import type { RetryStrategyName } from '../core/options.ts';
import { refusesRetry } from '../protocols/upstream-errors.ts';
import type { Responder } from '../streaming/responder.ts';
import type { Json } from '../util/json/json.ts';
import { allValid, isSound, reachedLimit, type ValidationContext } from '../validation/judge.ts';
import type { AttemptRecorder } from './attempt-recorder.ts';
import { Exchange } from './exchange.ts';
import { askFirst } from './first-attempt.ts';
import { giveUp } from './give-up.ts';
import { hasOnlyAcceptedSlips } from './hand-back/accepted-slips.ts';
import { type HandedBack, handBack } from './hand-back/hand-back.ts';
import { judgeCandidate, validRepairOf } from './judge-candidate.ts';
import { firstBody } from './offered-tools.ts';
import { endingOf } from './record-verdict.ts';
import type { RequestContext } from './request-context.ts';
import { RETRY_STRATEGIES } from './strategies/list.ts';
import type { Candidate, JudgedCandidate } from './strategy.ts';
import { StrategyOrder } from './strategy-order.ts';
import { withoutStrayCalls } from './stray-calls.ts';

const isEmpty = ({ reply }: Candidate) => endingOf(reply) === 'empty';

/** These errors end the request itself, and not only one attempt. */
const endsRequest = ({ fields }: ApiError) => fields.code === 'client_left' || fields.code === 'shutting_down';

/** Asks the model, judges each candidate, and runs strategies until one is sound or no attempt is left. */
export class AttemptLoop {
  readonly #context: RequestContext;
  readonly #validation: ValidationContext;
  readonly #recorder: AttemptRecorder;
  readonly #exchange: Exchange;
  /** The body that got the first reply, from which strategies make theirs. */
  #firstBody: Json;
  #order?: StrategyOrder;
  /** A reply that broke nothing but was suspect. The client gets it unless a further attempt does better. */
  #suspect?: JudgedCandidate;

  constructor(context: RequestContext, validation: ValidationContext, recorder: AttemptRecorder, responder: Responder) {
    this.#context = context;
    this.#validation = validation;
    this.#recorder = recorder;
    this.#exchange = new Exchange(context, responder, recorder);
    this.#firstBody = firstBody(context, validation);
  }

  async run(): Promise<Outcome> {
    const { settings } = this.#context;
    let candidate = await askFirst(this.#firstBody, this.#context, this.#exchange);
    this.#firstBody = candidate.body;
    for (let retries = 0; ; retries++) {
      const judged = await judgeCandidate(candidate, this.#context, this.#validation);
      this.#recorder.judged(judged);
      if (judged.verdicts.every(isSound)) return this.#deliver(judged);

      const repaired = (await withoutStrayCalls(judged, this.#context)) ?? (await validRepairOf(judged, this.#context));
      this.#recorder.rejected(repaired);
      if (repaired && settings.repair) return this.#deliver(repaired);

      const confirmed = allValid(judged.verdicts) ? this.#noteSuspect(judged) : undefined;
      if (confirmed) return this.#deliver(confirmed);

      const accepted = hasOnlyAcceptedSlips(judged, this.#context) ? handBack(judged, this.#context) : undefined;
      if (accepted?.how === 'unchanged') return this.#handBack(accepted);

      const next = retries < settings.retries ? await this.#recover(judged) : undefined;
      if (!next) return this.#endWithoutRecovery(judged);
      candidate = next;
    }
  }

  #endWithoutRecovery(failed: JudgedCandidate): Promise<Outcome> {
    if (this.#suspect) return this.#deliver(this.#suspect);
    const handedBack = handBack(failed, this.#context);
    if (handedBack) return this.#handBack(handedBack);
    return giveUp(failed, this.#recorder.attempts.length, this.#context, this.#exchange);
  }

  async #handBack({ candidate, how }: HandedBack): Promise<Outcome> {
    this.#recorder.handedBack(how);
    await this.#exchange.deliver(candidate, 'observed');
    return 'observed';
  }

  async #deliver(candidate: Candidate): Promise<Outcome> {
    const isFirst = this.#exchange.isFirstReply(candidate.reply);
    const outcome = candidate.repairSteps ? 'repaired' : isFirst ? 'passed' : 'retried';
    await this.#exchange.deliver(candidate, outcome);
    return outcome;
  }

  /**
   * Keeps a reply that has only suspicions. If the model has now given two, it stands by its reply, and this returns the
   * one to deliver. An empty reply is of no use to a client, so it is never confirmed and gets every attempt.
   */
  #noteSuspect(judged: JudgedCandidate): JudgedCandidate | undefined {
    const earlier = this.#suspect;
    if (!earlier || (isEmpty(earlier) && !isEmpty(judged))) this.#suspect = judged;
    else if (!isEmpty(earlier)) {
      // The client may have seen the earlier text already, so only calls are worth taking from the later reply.
      return endingOf(judged.reply) === 'call' ? judged : earlier;
    }
    return undefined;
  }

  /** The candidate of the first strategy that gives one. */
  async #recover(failed: JudgedCandidate): Promise<Candidate | undefined> {
    const { recovery, retryBudgetMs = Number.POSITIVE_INFINITY } = this.#context.settings;
    if (reachedLimit(failed.verdicts)) return undefined;
    this.#order ??= new StrategyOrder(recovery);
    for (const name of this.#order.next()) {
      if (!this.#exchange.isRepeatable || this.#recorder.elapsedMs >= retryBudgetMs) break;
      const attemptsBefore = this.#recorder.attempts.length;
      const candidate = await this.#runStrategy(name, failed);
      if (candidate) return candidate;
      if (this.#recorder.attempts.length > attemptsBefore) this.#order.retire(name);
    }
    return undefined;
  }

  async #runStrategy(name: RetryStrategyName, failed: JudgedCandidate): Promise<Candidate | undefined> {
    const exchange = this.#exchange;
    this.#recorder.nextAttempt(name);
    try {
      return await RETRY_STRATEGIES[name](failed, {
        ...this.#context,
        firstBody: this.#firstBody,
        retry: async (request) => {
          if (!exchange.canReplace(failed.reply)) return undefined;
          return this.#suspect ? exchange.askDeferred(request) : exchange.ask(request);
        },
        askUnseen: (request) => exchange.askUnseen(request),
        drop: (reason) => void this.#recorder.dropped(reason),
      });
    } catch (error) {
      if (!(error instanceof ApiError) || endsRequest(error)) throw error;
      // If the upstream refused what the strategy added, the client should hear of the model's fault instead.
      // And a mere suspicion must never cost the client a reply that it would have had without the proxy.
      if (!refusesRetry(error) && !this.#suspect) throw error;
      this.#recorder.failed(error);
      return undefined;
    }
  }
}

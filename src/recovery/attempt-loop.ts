import { ApiError } from '../core/api-error.ts';
import type { Outcome } from '../core/events.ts';
import type { RetryStrategyName } from '../core/options.ts';
import { refusesRetry } from '../protocols/upstream-errors.ts';
import type { Responder } from '../streaming/responder.ts';
import type { Json } from '../util/json/json.ts';
import { allValid, type ValidationContext } from '../validation/judge.ts';
import type { AttemptRecorder } from './attempt-recorder.ts';
import { Exchange } from './exchange.ts';
import { giveUp } from './give-up.ts';
import { judgeCandidate, validRepairOf } from './judge-candidate.ts';
import { firstBody } from './offered-tools.ts';
import type { RequestContext } from './request-context.ts';
import { RETRY_STRATEGIES } from './strategies/list.ts';
import type { Candidate, JudgedCandidate } from './strategy.ts';
import { StrategyOrder } from './strategy-order.ts';

/** Asks the model, judges each candidate, and runs strategies until one is valid or no attempt is left. */
export class AttemptLoop {
  readonly #context: RequestContext;
  readonly #validation: ValidationContext;
  readonly #recorder: AttemptRecorder;
  readonly #exchange: Exchange;
  readonly #firstBody: Json;
  #order?: StrategyOrder;

  constructor(context: RequestContext, validation: ValidationContext, recorder: AttemptRecorder, responder: Responder) {
    this.#context = context;
    this.#validation = validation;
    this.#recorder = recorder;
    this.#exchange = new Exchange(context, responder, recorder);
    this.#firstBody = firstBody(context, validation);
  }

  async run(): Promise<Outcome> {
    const { settings } = this.#context;
    let candidate = await this.#exchange.ask({ body: this.#firstBody });
    for (let retries = 0; ; retries++) {
      const judged = judgeCandidate(candidate, this.#context, this.#validation);
      this.#recorder.judged(judged);
      if (allValid(judged.verdicts)) return this.#deliver(judged, retries > 0 ? 'retried' : 'passed');

      const repaired = await validRepairOf(judged, this.#context);
      this.#recorder.rejected(repaired);
      if (repaired && settings.repair) return this.#deliver(repaired, 'repaired');

      const next = retries < settings.retries ? await this.#recover(judged) : undefined;
      if (!next) return giveUp(judged, this.#recorder.attempts.length, settings, this.#exchange);
      candidate = next;
    }
  }

  async #deliver(candidate: Candidate, outcome: Outcome): Promise<Outcome> {
    await this.#exchange.deliver(candidate, outcome);
    return outcome;
  }

  /** The candidate of the first strategy that gives one. */
  async #recover(failed: JudgedCandidate): Promise<Candidate | undefined> {
    const { recovery = ['feedback'], retryBudgetMs = Number.POSITIVE_INFINITY } = this.#context.settings;
    if (failed.reply.unrepeatable || failed.response.isTooLarge) return undefined;
    this.#order ??= new StrategyOrder(recovery);
    for (const name of this.#order.next()) {
      if (this.#recorder.elapsedMs >= retryBudgetMs) break;
      const attemptsBefore = this.#recorder.attempts.length;
      const candidate = await this.#runStrategy(name, failed);
      if (candidate) return candidate;
      if (this.#recorder.attempts.length > attemptsBefore) this.#order.retire(name);
    }
    return undefined;
  }

  async #runStrategy(name: RetryStrategyName, failed: JudgedCandidate): Promise<Candidate | undefined> {
    const { protocol, request, settings } = this.#context;
    const exchange = this.#exchange;
    this.#recorder.nextAttempt();
    try {
      return await RETRY_STRATEGIES[name](failed, {
        protocol,
        request,
        settings,
        firstBody: this.#firstBody,
        retry: async (asked) => (exchange.canReplace(failed.reply) ? exchange.ask(asked) : undefined),
        askUnseen: (asked) => exchange.askUnseen(asked),
      });
    } catch (error) {
      // The upstream refused something that the strategy added. The client should hear of the model's fault instead.
      if (!(error instanceof ApiError && refusesRetry(error))) throw error;
      this.#recorder.failed(error);
      return undefined;
    }
  }
}

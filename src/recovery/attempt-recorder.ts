import { ApiError } from '../core/api-error.ts';
import type { About, Attempt, Outcome } from '../core/events.ts';
import { describeFault } from '../core/fault.ts';
import type { Reply } from '../core/reply.ts';
import type { ModelRequest } from '../core/request.ts';
import type { ChoiceVerdict } from '../validation/judge.ts';
import { recordVerdict } from './record-verdict.ts';
import type { RequestContext } from './request-context.ts';

const MODEL_LENGTH = 200;

/** A short code for why an attempt has no verdict. */
function errorCode(error: unknown): string {
  if (!(error instanceof ApiError)) return 'internal_error';
  if (error.origin.body) return `upstream_${error.status}`;
  return error.origin.inStream === undefined ? `${error.fields.code}` : 'upstream_error';
}

/** Keeps a request's attempts and tells the sink of them. */
export class AttemptRecorder {
  readonly attempts: Attempt[] = [];
  readonly #job: RequestContext;
  readonly #startedAt = Date.now();
  readonly #started = performance.now();
  #attemptStarted = 0;

  constructor(job: RequestContext) {
    this.#job = job;
  }

  get elapsedMs(): number {
    return performance.now() - this.#started;
  }

  get #current(): Attempt {
    return this.attempts.at(-1) as Attempt;
  }

  begin(): void {
    this.#attemptStarted = performance.now();
    const startedAt = this.#startedAt + Math.round(this.#attemptStarted - this.#started);
    this.attempts.push({ attempt: this.attempts.length + 1, startedAt, ms: 0, calls: [], faults: [] });
  }

  judged(reply: Reply, verdicts: ChoiceVerdict[], request: ModelRequest, firstChunkAt: number | undefined): void {
    const { settings, sink, about } = this.#job;
    // A tool that the rules took away is still no invention of the model's.
    const tools =
      request.tools === this.#job.request.tools ? request.tools : [...request.tools, ...this.#job.request.tools];
    const attempt = Object.assign(
      this.#current,
      recordVerdict(reply, verdicts, { tools, settings, isRetry: this.attempts.length > 1 }),
    );
    attempt.ms = performance.now() - this.#attemptStarted;
    attempt.firstChunkMs = firstChunkAt && firstChunkAt - this.#attemptStarted;

    const { requestId } = about;
    for (const fault of attempt.ignored ?? []) {
      sink.emit({
        event: 'fault_ignored',
        requestId,
        tool: fault.tool ?? undefined,
        message: describeFault(fault),
        faults: [fault],
      });
    }
    if (!request.moreToolsUpstream) return;
    for (const { name: tool } of attempt.calls.filter(({ declared }) => !declared)) {
      sink.emit({
        event: 'tool_not_checked',
        requestId,
        tool,
        message: 'The tool is not in the request and may be stored upstream, so its call was not checked.',
      });
    }
  }

  /** The attempt had faults. `feedback` is what the next one is told. */
  rejected(feedback?: string[]): void {
    if (this.#job.settings.capture === 'calls') this.#current.feedback = feedback;
    this.#job.sink.emit({ event: 'call_rejected', ...this.#about(), ...this.#current });
  }

  /** The attempt in progress, if there is one, got no verdict. */
  failed(error: unknown): void {
    const attempt = this.attempts.at(-1);
    if (attempt?.ms === 0)
      Object.assign(attempt, { error: errorCode(error), ms: performance.now() - this.#attemptStarted });
  }

  done(outcome: Outcome): void {
    const { upstream, traceparent, tracestate } = this.#job.about;
    const { attempts, elapsedMs: ms } = this;
    // Spelt out, since a spread costs a measurable share of a small request.
    const { requestId, protocol, model, stream, label, profile } = this.#about();
    this.#job.sink.emit({
      event: 'request_done',
      requestId,
      protocol,
      model,
      stream,
      label,
      profile,
      outcome,
      startedAt: this.#startedAt,
      ms,
      attempts,
      upstream,
      traceparent,
      tracestate,
    });
  }

  #about(): About {
    const { about, protocol, request } = this.#job;
    const { requestId, label, profile } = about;
    return {
      requestId,
      protocol: protocol.name,
      model: request.model.slice(0, MODEL_LENGTH),
      stream: request.stream,
      label,
      profile,
    };
  }
}

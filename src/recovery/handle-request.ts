import { ApiError, apiError } from '../core/api-error.ts';
import type { Outcome, Sink } from '../core/events.ts';
import { Responder } from '../streaming/responder.ts';
import { Enforcer } from './attempt-loop.ts';
import { AttemptRecorder } from './attempt-recorder.ts';
import { observe } from './observe.ts';
import { courtFor } from './offered-tools.ts';
import type { RequestContext } from './request-context.ts';

/** The error to tell the client of. A fault of our own is logged, and its details stay there. */
export function toApiError(error: unknown, sink: Sink, requestId?: string): ApiError {
  if (error instanceof ApiError) return error;
  sink.emit({ event: 'internal_error', requestId, message: `${(error as Error)?.stack ?? error}` });
  return apiError('internal_error', 'callsieve failed while handling the request. Its log has the cause.');
}

/** Takes one checked request from its first attempt to its answer and its events. */
export async function handleRequest(job: RequestContext): Promise<Outcome> {
  const trail = new AttemptRecorder(job);
  const court = courtFor(job);
  const answer = new Responder(job, court);
  let outcome: Outcome = 'failed';
  try {
    outcome = await (job.settings.mode === 'observe'
      ? observe(job, court, trail)
      : new Enforcer(job, court, trail, answer).run());
  } catch (error) {
    trail.failed(error);
    answer.fail(toApiError(error, job.sink, job.about.requestId), {
      'x-callsieve-attempts': `${trail.attempts.length}`,
    });
  }
  trail.done(outcome);
  return outcome;
}

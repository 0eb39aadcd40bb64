import { ApiError, apiError } from '../core/api-error.ts';
import type { Outcome, Sink } from '../core/events.ts';
import { Responder } from '../streaming/responder.ts';
import { AttemptLoop } from './attempt-loop.ts';
import { AttemptRecorder } from './attempt-recorder.ts';
import { observe } from './observe.ts';
import { validationContextFor } from './offered-tools.ts';
import type { RequestContext } from './request-context.ts';

/** The error to tell the client of. A bug of ours is logged, and its details stay in the log. */
export function toApiError(error: unknown, sink: Sink, requestId?: string): ApiError {
  if (error instanceof ApiError) return error;
  sink.emit({ event: 'internal_error', requestId, message: `${(error as Error)?.stack ?? error}` });
  return apiError('internal_error', 'callsieve failed while handling the request. Its log has the cause.');
}

/** Takes one checked request from its first attempt to its response and its events. */
export async function handleRequest(context: RequestContext): Promise<Outcome> {
  const recorder = new AttemptRecorder(context);
  const validation = validationContextFor(context);
  const responder = new Responder(context, validation);
  let outcome: Outcome = 'failed';
  try {
    outcome = await (context.settings.mode === 'observe'
      ? observe(context, validation, recorder)
      : new AttemptLoop(context, validation, recorder, responder).run());
  } catch (error) {
    recorder.failed(error);
    responder.fail(toApiError(error, context.sink, context.about.requestId), {
      'x-callsieve-attempts': `${recorder.attempts.length}`,
    });
  }
  recorder.done(outcome);
  return outcome;
}

import type { Outcome } from '../core/events.ts';
import { Responder } from '../streaming/responder.ts';
import { AttemptLoop } from './attempt-loop.ts';
import { AttemptRecorder } from './attempt-recorder.ts';
import { observe } from './observe.ts';
import { validationContextFor } from './offered-tools.ts';
import type { RequestContext } from './request-context.ts';
import { toApiError } from './to-api-error.ts';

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

import { ApiError } from '../core/api-error.ts';
import type { Outcome } from '../core/events.ts';
import type { ResponseHandler } from '../core/http.ts';
import { respondWithError, verdictHeaders } from '../streaming/responder.ts';
import { NO_SINK, ResponseReader } from '../streaming/response-reader.ts';
import { allValid, isSound, type ValidationContext } from '../validation/judge.ts';
import type { AttemptRecorder } from './attempt-recorder.ts';
import { judgeCandidate, validRepairOf } from './judge-candidate.ts';
import type { RequestContext } from './request-context.ts';
import { toApiError } from './to-api-error.ts';

/** `mode: observe`: the client gets the upstream's bytes, and a copy of them is judged. */
export async function observe(
  context: RequestContext,
  validation: ValidationContext,
  recorder: AttemptRecorder,
): Promise<Outcome> {
  const { request, upstream, client, protocol } = context;
  const reader = new ResponseReader(context, NO_SINK);
  // A whole reply waits for its verdict, which goes in a header.
  const waiting: Buffer[] = [];
  let isRelaying = false;
  let readError: unknown;
  const tee: ResponseHandler = {
    head: (status, headers) => reader.head(status, headers),
    data(chunk) {
      try {
        if (!readError) reader.data(chunk);
      } catch (error) {
        readError = error;
      }
      waiting.push(chunk);
      if (!reader.isStream && !readError) return undefined;
      if (!isRelaying) client.open(reader.status, reader.headers);
      isRelaying = true;
      client.write(Buffer.concat(waiting.splice(0)));
      return client.drained();
    },
  };

  recorder.sending();
  try {
    await upstream.send(request.body.source, tee, 1);
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    recorder.failed(error);
    if (isRelaying) client.abort();
    else respondWithError(client, protocol, error);
    return 'failed';
  }

  let outcome: Outcome = 'failed';
  try {
    const response = await reader.result(readError ? Promise.reject(readError) : Promise.resolve());
    recorder.received(response);
    const judged = await judgeCandidate({ reply: response.reply, response, body: request.body }, context, validation);
    recorder.judged(judged);
    outcome = allValid(judged.verdicts) ? 'passed' : 'observed';
    if (!judged.verdicts.every(isSound)) recorder.rejected(await validRepairOf(judged, context));
    if (!response.refusal) recorder.delivered(judged.reply);
  } catch (error) {
    recorder.failed(error);
    toApiError(error, context.sink, context.about.requestId);
  }
  if (isRelaying) client.end();
  else client.respond(reader.status, { ...reader.headers, ...verdictHeaders(outcome, 1) }, Buffer.concat(waiting));
  return outcome;
}

import { ApiError } from '../core/api-error.ts';
import type { Outcome } from '../core/events.ts';
import type { ResponseHandler } from '../core/http.ts';
import { respondWithError, verdictHeaders } from '../streaming/responder.ts';
import { type FrameSink, ResponseReader } from '../streaming/response-reader.ts';
import type { ValidationContext } from '../validation/judge.ts';
import type { AttemptRecorder } from './attempt-recorder.ts';
import { judgeAttempt } from './judge-candidate.ts';
import type { RequestContext } from './request-context.ts';

const NOWHERE: FrameSink = { heldBytes: 0, ready() {}, take() {}, flush: () => undefined };

/** `mode: observe`: the client gets the upstream's bytes, and a copy of them is judged. */
export async function observe(job: RequestContext, court: ValidationContext, trail: AttemptRecorder): Promise<Outcome> {
  const { request, upstream, client, protocol } = job;
  const reception = new ResponseReader(job, NOWHERE);
  // A whole reply waits for its verdict, which goes in a header.
  const waiting: Buffer[] = [];
  let isRelaying = false;
  let unread: unknown;
  const tee: ResponseHandler = {
    head: (status, headers) => reception.head(status, headers),
    data(chunk) {
      try {
        if (!unread) reception.data(chunk);
      } catch (error) {
        unread = error;
      }
      waiting.push(chunk);
      if (!reception.isStream && !unread) return undefined;
      if (!isRelaying) client.open(reception.status, reception.headers);
      isRelaying = true;
      client.write(Buffer.concat(waiting.splice(0)));
      return client.drained();
    },
  };

  trail.begin();
  try {
    await upstream.send(request.body.source, tee, 1);
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    trail.failed(error);
    if (isRelaying) client.abort();
    else respondWithError(client, protocol, error);
    return 'failed';
  }

  let outcome: Outcome = 'failed';
  try {
    const received = await reception.result(unread ? Promise.reject(unread) : Promise.resolve());
    outcome = judgeAttempt(received, reception, job, court, trail).isValid ? 'passed' : 'observed';
    if (outcome === 'observed') trail.rejected();
  } catch (error) {
    trail.failed(error);
  }
  if (isRelaying) client.end();
  else
    client.respond(reception.status, { ...reception.headers, ...verdictHeaders(outcome, 1) }, Buffer.concat(waiting));
  return outcome;
}

// Runs the proxy's own attempt loop on one request, with no sockets on the client's side.
import type { Profile } from '../../config/settings.ts';
import { ApiError, readError } from '../../core/api-error.ts';
import type { Attempt, Sink } from '../../core/events.ts';
import type { Client, Upstream } from '../../core/http.ts';
import type { Choice } from '../../core/reply.ts';
import { chat } from '../../protocols/chat/chat.ts';
import { handleRequest } from '../../recovery/handle-request.ts';
import { KnownRefusals } from '../../recovery/known-refusals.ts';
import type { Json } from '../../util/json/json.ts';

/** What the client and the log would have had. */
export interface Played {
  valid: boolean;
  /** Absent if the client got an error. */
  choice?: Choice;
  attempts: Attempt[];
}

const ignore = () => undefined;

/** Throws an ApiError if the server failed. */
export async function play(
  body: Json,
  settings: Profile,
  upstream: Upstream,
  fallbackUpstream?: Upstream,
): Promise<Played> {
  const response = { status: 0, body: '' };
  const client: Client = {
    respond: (status, _headers, sent) => Object.assign(response, { status, body: `${sent}` }),
    open: ignore,
    write: ignore,
    drained: ignore,
    end: ignore,
    abort: ignore,
    holding: ignore,
  };

  let attempts: Attempt[] = [];
  let bug: string | undefined;
  const sink: Sink = {
    emit(event) {
      if (event.event === 'request_done') attempts = event.attempts;
      if (event.event === 'internal_error') bug = event.message;
    },
  };

  const request = chat.readRequest(body);
  const outcome = await handleRequest({
    protocol: chat,
    request,
    settings,
    upstream,
    fallbackUpstream,
    // Nothing is remembered between cases, so that no result depends on the order in which they ran.
    refusals: new KnownRefusals(),
    client,
    sink,
    about: { requestId: 'eval', upstream: settings.upstream.url },
  });
  if (bug) throw new Error(bug);
  if (outcome === 'failed' && response.status >= 300) throw new ApiError(response.status, readError(response.body));
  // Reading the reply also raises an error that `mode: observe` relayed without reading.
  const choice = response.status < 300 ? chat.readReply(Buffer.from(response.body), request).choices[0] : undefined;
  return { valid: outcome !== 'observed' && outcome !== 'rejected', choice, attempts };
}

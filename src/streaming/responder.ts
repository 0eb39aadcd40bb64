import type { ApiError } from '../core/api-error.ts';
import type { Outcome } from '../core/events.ts';
import type { Frame } from '../core/frame.ts';
import type { Client, HeaderMap } from '../core/http.ts';
import type { Reply } from '../core/reply.ts';
import type { Protocol } from '../protocols/protocol.ts';
import { writeJson } from '../util/json/json.ts';
import type { ValidationContext } from '../validation/judge.ts';
import type { ClientRequest } from './client-request.ts';
import type { FrameSink, UpstreamReply } from './response-reader.ts';
import { StreamSplicer } from './stream-splicer.ts';

const JSON_TYPE = 'application/json';

export const verdictHeaders = (outcome: Outcome, attempts: number): HeaderMap => ({
  'x-callsieve-attempts': `${attempts}`,
  'x-callsieve-outcome': outcome,
});

/** An error as a whole response: the upstream's as it came, ours in the protocol's shape. */
export function respondWithError(
  client: Client,
  protocol: Protocol,
  { status, fields, origin }: ApiError,
  more?: HeaderMap,
): void {
  if (origin.body) client.respond(status, { ...origin.headers, ...more }, origin.body);
  else
    client.respond(
      status,
      { 'content-type': JSON_TYPE, ...origin.headers, ...more },
      writeJson(protocol.errorBody(fields)),
    );
}

/** Gives the client its one response: whole where that is still possible, and through the outlet where it is a stream. */
export class Responder implements FrameSink {
  readonly #clientRequest: ClientRequest;
  readonly #validation: ValidationContext;
  #outlet?: StreamSplicer;

  constructor(clientRequest: ClientRequest, validation: ValidationContext) {
    this.#clientRequest = clientRequest;
    this.#validation = validation;
  }

  get heldBytes(): number {
    return this.#outlet?.heldBytes ?? 0;
  }

  get showsAttempt(): boolean {
    return this.#outlet?.showsAttempt ?? false;
  }

  ready(headers: HeaderMap): void {
    const { protocol, request, client } = this.#clientRequest;
    this.#outlet ??= new StreamSplicer(
      protocol.streamWriter(request),
      client,
      this.#validation.request,
      this.#validation.rules?.holdsText ?? false,
    );
    this.#outlet.ready(headers);
  }

  take(frame: Frame): void {
    this.#outlet?.take(frame);
  }

  flush(): Promise<void> | undefined {
    return this.#outlet?.flush();
  }

  discard(reply: Reply): void {
    this.#outlet?.discard(reply);
  }

  /** `received` is the attempt that `reply` was made from, or nothing if it is of our own making. */
  deliver(reply: Reply, received: UpstreamReply | undefined, verdict: HeaderMap): Promise<void> | undefined {
    const { protocol, request, client } = this.#clientRequest;
    const isStream = this.#outlet?.begun || (received ? received.isStream : request.stream);
    if (isStream) {
      if (!this.#outlet) this.ready({ 'content-type': 'text/event-stream' });
      return this.#outlet?.deliver(reply, received?.isStream ? received.reply : undefined);
    }
    this.#outlet?.close();
    const body = (!reply.changed && received?.body) || protocol.writeReply(reply, request);
    client.respond(
      received?.status ?? 200,
      Object.assign(received?.headers ?? { 'content-type': JSON_TYPE }, verdict),
      body,
    );
    return undefined;
  }

  fail(error: ApiError, verdict: HeaderMap): void {
    if (this.#outlet && (this.#outlet.begun || error.origin.inStream)) {
      this.#outlet.fail(error);
      return;
    }
    this.#outlet?.close();
    respondWithError(this.#clientRequest.client, this.#clientRequest.protocol, error, verdict);
  }
}

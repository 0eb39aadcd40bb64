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

/**
 * Sends an error as the whole response. The upstream's error is relayed as it came, and ours takes the protocol's
 * shape.
 */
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

/** Sends the client its one response, either as a whole body or, through a StreamSplicer, as a stream. */
export class Responder implements FrameSink {
  readonly #clientRequest: ClientRequest;
  readonly #validation: ValidationContext;
  #splicer?: StreamSplicer;

  constructor(clientRequest: ClientRequest, validation: ValidationContext) {
    this.#clientRequest = clientRequest;
    this.#validation = validation;
  }

  get heldBytes(): number {
    return this.#splicer?.heldBytes ?? 0;
  }

  get showsAttempt(): boolean {
    return this.#splicer?.showsAttempt ?? false;
  }

  ready(headers: HeaderMap): void {
    const { protocol, request, client } = this.#clientRequest;
    // A client that asked for a whole body gets one, even from a server that always streams.
    if (!request.stream) return;
    this.#splicer ??= new StreamSplicer(
      protocol.streamWriter(request),
      client,
      this.#validation.request,
      this.#validation.rules?.holdsText ?? false,
    );
    this.#splicer.ready(headers);
  }

  /** Keeps a client that asked for a stream alive during a further request, even if no attempt has streamed. */
  noteRetry(): void {
    const { protocol } = this.#clientRequest;
    if (!this.#splicer) this.ready({ 'content-type': protocol.framing.contentType });
    this.#splicer?.noteRetry();
  }

  take(frame: Frame): void {
    this.#splicer?.take(frame);
  }

  flush(): Promise<void> | undefined {
    return this.#splicer?.flush();
  }

  discard(reply: Reply): void {
    this.#splicer?.discard(reply);
  }

  /**
   * Sends the accepted reply. `received` is the response that it was made from, or undefined if we made it ourselves.
   */
  deliver(reply: Reply, received: UpstreamReply | undefined, verdict: HeaderMap): Promise<void> | undefined {
    const { protocol, request, client } = this.#clientRequest;
    if (request.stream) {
      if (received?.isStream) return this.#splicer?.deliver(reply, received.reply);
      if (received || !this.#splicer)
        this.ready({ ...received?.headers, 'content-type': protocol.framing.contentType });
      if (!received || !protocol.toFrames) return this.#splicer?.deliver(reply, undefined);
      // The frames take their reasoning from the accepted reply, and their text from what the upstream wrote.
      return this.#splicer?.deliver(reply, received.reply, protocol.toFrames(reply));
    }
    const body = (!reply.changed && received?.body) || protocol.writeReply(reply, request);
    const headers = received?.body ? received.headers : { ...received?.headers, 'content-type': JSON_TYPE };
    client.respond(received?.status ?? 200, Object.assign(headers, verdict), body);
    return undefined;
  }

  fail(error: ApiError, verdict: HeaderMap): void {
    if (this.#splicer && (this.#splicer.begun || error.origin.inStream)) {
      this.#splicer.fail(error);
      return;
    }
    this.#splicer?.close();
    respondWithError(this.#clientRequest.client, this.#clientRequest.protocol, error, verdict);
  }
}

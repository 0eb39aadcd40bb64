import type { Readable } from 'node:stream';
import type { ApiError } from '../core/api-error.ts';
import type { HeaderMap, ResponseHandler, Upstream } from '../core/http.ts';
import { ConnectionFailed, DispatchHandler } from './dispatch-handler.ts';
import { networkError, wasStaleConnection } from './errors.ts';
import { forRetry } from './headers.ts';
import type { UpstreamServer } from './upstream-server.ts';

/** A connection that fails this soon, with no answer, was closed before the request reached the server. */
const STALE_WITHIN_MS = 500;

/** Smaller bodies come in one chunk, which needs no buffer of ours. */
export const POOLED_FROM = 64 * 1024;

/**
 * A large body's buffer is used again once its response has ended. undici forgets a buffer as soon as it has queued it,
 * but waits for the pieces of an iterable, and closes the connection if the response ends before they are written.
 * Its types leave iterables out.
 */
const inOnePiece = (body: Buffer | Readable | null) =>
  Buffer.isBuffer(body) && body.length > POOLED_FROM ? ([body] as unknown as Readable) : body;

/** One client request's way to the upstream. */
export class UpstreamClient implements Upstream {
  readonly #target: UpstreamServer;
  readonly #path: string;
  readonly #headers: HeaderMap;
  #exchange?: DispatchHandler;
  #cancelled?: ApiError;

  constructor(target: UpstreamServer, path: string, headers: HeaderMap) {
    this.#target = target;
    this.#path = path;
    this.#headers = headers;
  }

  send(body: Buffer, receiver: ResponseHandler, attempt: number): Promise<void> {
    const headers = attempt > 1 ? forRetry(this.#headers, attempt) : this.#headers;
    // The reply has to be read, and compression would also hold a stream's text back.
    headers['accept-encoding'] = 'identity';
    headers['content-length'] = `${body.length}`;
    return this.#request('POST', headers, body, receiver, true);
  }

  /** Passes a request on without looking at it or at its response. */
  relay(method: string, body: Readable | null, receiver: ResponseHandler): Promise<void> {
    return this.#request(method, this.#headers, body, receiver, false);
  }

  stop(): void {
    this.#exchange?.stop();
  }

  /** Ends the request in progress, and lets no other start. */
  cancel(reason: ApiError): void {
    this.#cancelled = reason;
    this.#exchange?.stop(reason);
  }

  async #request(
    method: string,
    headers: HeaderMap,
    body: Buffer | Readable | null,
    receiver: ResponseHandler,
    decodes: boolean,
  ): Promise<void> {
    const { dispatcher, origin, settings } = this.#target;
    const silence = settings.timeoutMs;
    for (let mayResend = body === null || Buffer.isBuffer(body); ; mayResend = false) {
      if (this.#cancelled) throw this.#cancelled;
      const exchange = new DispatchHandler(receiver, decodes);
      const sentAt = performance.now();
      this.#exchange = exchange;
      dispatcher.dispatch(
        {
          origin,
          path: this.#path,
          method,
          headers,
          body: inOnePiece(body),
          headersTimeout: silence,
          bodyTimeout: silence,
        },
        exchange,
      );
      try {
        return await exchange.ended;
      } catch (error) {
        if (!(error instanceof ConnectionFailed)) throw error;
        const cause = error.cause as Error;
        const wasLost =
          !exchange.hasAnswered && performance.now() - sentAt < STALE_WITHIN_MS && wasStaleConnection(cause);
        if (!wasLost || !mayResend) throw networkError(cause, this.#target);
      }
    }
  }
}

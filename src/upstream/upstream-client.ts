import type { Readable } from 'node:stream';
import type { ApiError } from '../core/api-error.ts';
import type { HeaderMap, ResponseHandler, Upstream } from '../core/http.ts';
import { ConnectionFailed, DispatchHandler } from './dispatch-handler.ts';
import { networkError, wasStaleConnection } from './errors.ts';
import { forRetry } from './headers.ts';
import type { UpstreamServer } from './upstream-server.ts';

/** A connection that fails this soon, with no answer, was closed before the request reached the server. */
const STALE_WITHIN_MS = 500;

/** Sends the upstream requests that are made for one client request, one at a time. */
export class UpstreamClient implements Upstream {
  readonly #server: UpstreamServer;
  readonly #path: string;
  readonly #headers: HeaderMap;
  #dispatch?: DispatchHandler;
  #cancelReason?: ApiError;

  constructor(server: UpstreamServer, path: string, headers: HeaderMap) {
    this.#server = server;
    this.#path = path;
    this.#headers = headers;
  }

  send(body: Buffer, handler: ResponseHandler, attempt: number): Promise<void> {
    const headers = attempt > 1 ? forRetry(this.#headers, attempt) : this.#headers;
    // We have to read the reply, and a compressor would also delay the text of a stream.
    headers['accept-encoding'] = 'identity';
    headers['content-length'] = `${body.length}`;
    return this.#request('POST', headers, body, handler, true);
  }

  /** Passes a request on without looking at it or at its response. */
  relay(method: string, body: Readable | null, handler: ResponseHandler): Promise<void> {
    return this.#request(method, this.#headers, body, handler, false);
  }

  stop(): void {
    this.#dispatch?.stop();
  }

  /** Ends the request in progress, and lets no other start. */
  cancel(reason: ApiError): void {
    this.#cancelReason = reason;
    this.#dispatch?.stop(reason);
  }

  async #request(
    method: string,
    headers: HeaderMap,
    body: Buffer | Readable | null,
    handler: ResponseHandler,
    decompresses: boolean,
  ): Promise<void> {
    const { dispatcher, origin, settings } = this.#server;
    const { timeoutMs } = settings;
    // A request that was lost on a stale connection is sent once more, unless its body was a stream that is now spent.
    for (let mayResend = body === null || Buffer.isBuffer(body); ; mayResend = false) {
      if (this.#cancelReason) throw this.#cancelReason;
      const dispatch = new DispatchHandler(handler, decompresses);
      const sentAt = performance.now();
      this.#dispatch = dispatch;
      dispatcher.dispatch(
        {
          origin,
          path: this.#path,
          method,
          headers,
          body,
          headersTimeout: timeoutMs,
          bodyTimeout: timeoutMs,
        },
        dispatch,
      );
      try {
        return await dispatch.ended;
      } catch (error) {
        if (!(error instanceof ConnectionFailed)) throw error;
        const cause = error.cause as Error;
        const neverArrived =
          !dispatch.hasAnswered && performance.now() - sentAt < STALE_WITHIN_MS && wasStaleConnection(cause);
        if (!neverArrived || !mayResend) throw networkError(cause, this.#server);
      }
    }
  }
}

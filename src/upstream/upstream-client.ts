import type { Readable } from 'node:stream';
import { type ApiError, apiError, unreadable } from '../core/api-error.ts';
import { type HeaderMap, READING_METHODS, type ResponseHandler, type Upstream } from '../core/http.ts';
import { LIMITS } from '../core/limits.ts';
import type { Chunks } from '../util/chunks.ts';
import { ConnectionFailed, DispatchHandler } from './dispatch-handler.ts';
import { networkError } from './errors.ts';
import { forRetry } from './headers.ts';
import { isRepeatable, wasStaleConnection } from './resending.ts';
import type { UpstreamServer } from './upstream-server.ts';

/** A reused connection that fails this soon, with no answer, was most likely closed before the request reached it. */
const STALE_WITHIN_MS = 500;

interface Outgoing {
  method: string;
  path: string;
  headers: HeaderMap;
  body: Buffer | readonly Buffer[] | Readable | null;
  decompresses: boolean;
  /** Whether it is safe for the server to get the request twice. This is asked only after a connection has failed. */
  mayRepeat(): boolean;
}

export interface WholeResponse {
  status: number;
  headers: HeaderMap;
  body: Buffer;
}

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

  send(chunks: Chunks, handler: ResponseHandler, attempt: number): Promise<void> {
    const headers = attempt > 1 ? forRetry(this.#headers, attempt) : this.#headers;
    // We have to read the reply, and a compressor would also delay the text of a stream.
    headers['accept-encoding'] = 'identity';
    headers['content-length'] = `${chunks.length}`;
    // undici writes a single buffer together with the head, and a list one chunk at a time.
    const body = chunks.list.length > 1 ? chunks.list : chunks.join();
    const mayRepeat = () => isRepeatable(chunks);
    return this.#request({ method: 'POST', path: this.#path, headers, body, decompresses: true, mayRepeat }, handler);
  }

  /** Passes a request on without looking at it or at its response. */
  relay(method: string, body: Buffer | Readable | null, handler: ResponseHandler): Promise<void> {
    const mayRepeat = () => body === null && READING_METHODS.includes(method);
    const headers = this.#headers;
    return this.#request({ method, path: this.#path, headers, body, decompresses: false, mayRepeat }, handler);
  }

  /** Fetches a short document, such as a list of models, with the credentials of this client's request. */
  async get(timeoutMs: number, path = this.#path): Promise<WholeResponse> {
    const head = { status: 0, headers: {} };
    const chunks: Buffer[] = [];
    let size = 0;
    const handler: ResponseHandler = {
      head: (status, headers) => Object.assign(head, { status, headers }),
      data(chunk) {
        size += chunk.length;
        if (size > LIMITS.heldReplyBytes) throw unreadable('it is too large');
        chunks.push(chunk);
        return undefined;
      },
    };
    const tooSlow = () => apiError('upstream_timeout', `The upstream did not answer within ${timeoutMs} ms.`);
    const timer = setTimeout(() => this.#dispatch?.stop(tooSlow()), timeoutMs).unref();
    const headers = { ...this.#headers, 'accept-encoding': 'identity', 'content-length': undefined };
    try {
      await this.#request(
        { method: 'GET', path, headers, body: null, decompresses: true, mayRepeat: () => true },
        handler,
      );
    } finally {
      clearTimeout(timer);
    }
    return { ...head, body: Buffer.concat(chunks) };
  }

  stop(): void {
    this.#dispatch?.stop();
  }

  /** Ends the request in progress, and lets no other start. */
  cancel(reason: ApiError): void {
    this.#cancelReason = reason;
    this.#dispatch?.stop(reason);
  }

  async #request(outgoing: Outgoing, handler: ResponseHandler): Promise<void> {
    const { method, path, headers, body, decompresses } = outgoing;
    const { dispatcher, origin, settings } = this.#server;
    const { timeoutMs } = settings;
    // A request that was lost on a stale connection is sent once more.
    for (let isResent = false; ; isResent = true) {
      if (this.#cancelReason) throw this.#cancelReason;
      const dispatch = new DispatchHandler(handler, decompresses);
      const sentAt = performance.now();
      this.#dispatch = dispatch;
      dispatcher.dispatch(
        {
          origin,
          path,
          method,
          headers,
          // undici documents that a body may be any iterable, although its types leave that out.
          body: body as Buffer | Readable | null,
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
        const wasLost =
          !dispatch.hasAnswered && performance.now() - sentAt < STALE_WITHIN_MS && wasStaleConnection(cause);
        if (!wasLost || isResent || !outgoing.mayRepeat()) throw networkError(cause, this.#server);
      }
    }
  }
}

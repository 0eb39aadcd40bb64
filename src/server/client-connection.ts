import type { ServerResponse } from 'node:http';
import type { Client, HeaderMap } from '../core/http.ts';
import type { MemoryBudget } from './memory-budget.ts';

/** How long a client that was refused early may go on sending. */
const LINGER_MS = 10_000;

/** Of pipelined requests, Node tells only the one that is being answered that the connection has closed. */
function closeWithConnection(response: ServerResponse): void {
  const { socket } = response.req;
  const close = () => response.destroy().emit('close');
  socket.setMaxListeners(0).once('close', close);
  response.once('socket', () => socket.off('close', close));
}

/** The client's end of a request, on Node's own response. */
export class ClientConnection implements Client {
  /** Sent with whatever the response turns out to be. */
  readonly headers: HeaderMap;
  /** A client that reads nothing for this long is dropped, or it would hold its upstream request for good. */
  patienceMs = 0;
  readonly #response: ServerResponse;
  readonly #budget: MemoryBudget;
  #held = 0;
  #draining?: Promise<void>;

  constructor(response: ServerResponse, headers: HeaderMap, budget: MemoryBudget) {
    this.#response = response;
    this.headers = headers;
    this.#budget = budget;
    if (!response.socket) closeWithConnection(response);
  }

  get hasBegun(): boolean {
    return this.#response.headersSent;
  }

  respond(status: number, headers: HeaderMap, body: Buffer | string): void {
    headers['content-length'] = `${Buffer.byteLength(body)}`;
    this.open(status, headers);
    if (this.#response.req.readable) this.#endAfterRequest(body);
    else this.end(body);
  }

  open(status: number, headers: HeaderMap): void {
    this.#response.writeHead(status, Object.assign(headers, this.headers));
  }

  write(bytes: Buffer): void {
    this.#response.write(bytes);
  }

  drained(): Promise<void> | undefined {
    const response = this.#response;
    if (!response.writableNeedDrain) return undefined;
    this.#draining ??= new Promise((resolve) => {
      const timer = setTimeout(() => this.abort(), this.patienceMs);
      const go = () => {
        clearTimeout(timer);
        response.off('drain', go).off('close', go);
        this.#draining = undefined;
        resolve();
      };
      response.on('drain', go).on('close', go);
    });
    return this.#draining;
  }

  end(bytes?: Buffer | string): void {
    const response = this.#response;
    response.end(bytes);
    const unsent = response.writableLength;
    if (unsent === 0 || response.destroyed) return;
    // What the client has yet to read is still in memory. The timeout starts again whenever it reads.
    this.#budget.overdraw(unsent);
    response.once('close', () => this.#budget.take(-unsent)).setTimeout(this.patienceMs);
  }

  abort(): void {
    this.#response.destroy();
  }

  holding(bytes: number): void {
    this.#budget.take(bytes - this.#held);
    this.#held = bytes;
  }

  /** To close a connection with bytes unread resets it, and the client would see that instead of the response. */
  #endAfterRequest(body: Buffer | string): void {
    const response = this.#response;
    response.write(body);
    const end = () => {
      clearTimeout(timer);
      if (!response.writableEnded) this.end();
    };
    const timer = setTimeout(end, LINGER_MS).unref();
    response.req.unpipe().once('end', end).resume();
  }
}

import type { ServerResponse } from 'node:http';
import type { Client, HeaderMap } from '../core/http.ts';
import type { MemoryBudget } from './memory-budget.ts';

/** How long a client may go on sending its request after it has been answered with a refusal. */
const LINGER_MS = 10_000;

/**
 * When a connection with pipelined requests closes, Node tells only the response that is being written. This tells a
 * queued response too, since its upstream request would otherwise never be cancelled.
 */
function closeWithConnection(response: ServerResponse): void {
  const { socket } = response.req;
  const close = () => response.destroy().emit('close');
  socket.setMaxListeners(0).once('close', close);
  response.once('socket', () => socket.off('close', close));
}

/** Writes the response to one client, through Node's own `ServerResponse`. */
export class ClientConnection implements Client {
  /** These headers are added to the response, whether it is a reply or an error. */
  readonly headers: HeaderMap;
  /**
   * A client that reads nothing for this long is disconnected, so that it cannot keep its upstream request open
   * forever.
   */
  readTimeoutMs = 0;
  readonly keepAliveMs?: number;
  readonly #response: ServerResponse;
  readonly #budget: MemoryBudget;
  #heldBytes = 0;
  #draining?: Promise<void>;

  constructor(response: ServerResponse, headers: HeaderMap, budget: MemoryBudget, keepAliveMs?: number) {
    this.keepAliveMs = keepAliveMs;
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
    if (!this.#response.writableNeedDrain) return undefined;
    this.#draining ??= this.#waitForDrain();
    return this.#draining;
  }

  end(bytes?: Buffer | string): void {
    const response = this.#response;
    response.end(bytes);
    const unsent = response.writableLength;
    if (unsent === 0 || response.destroyed) return;
    // The bytes that the client has not read are still in memory, so they count against the budget until it has read
    // them or is disconnected. Node restarts the timeout whenever the client reads.
    this.#budget.forceReserve(unsent);
    response.once('close', () => this.#budget.release(unsent)).setTimeout(this.readTimeoutMs);
  }

  abort(): void {
    this.#response.destroy();
  }

  holding(bytes: number): void {
    this.#budget.reserve(bytes - this.#heldBytes);
    this.#heldBytes = bytes;
  }

  #waitForDrain(): Promise<void> {
    const response = this.#response;
    return new Promise((resolve) => {
      const timer = setTimeout(() => this.abort(), this.readTimeoutMs);
      const onDrainOrClose = () => {
        clearTimeout(timer);
        response.off('drain', onDrainOrClose).off('close', onDrainOrClose);
        this.#draining = undefined;
        resolve();
      };
      response.on('drain', onDrainOrClose).on('close', onDrainOrClose);
    });
  }

  /**
   * Sends the body, but ends the response only when the request has been read. Closing a connection that has unread
   * bytes resets it, and the client would then see the reset instead of the response.
   */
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

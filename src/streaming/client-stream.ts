import type { Client, HeaderMap } from '../core/http.ts';

const KEEP_ALIVE_MS = 10_000;
/**
 * The socket write is the dearest part of forwarding an event, so events that come within this time share one write.
 */
const MIN_WRITE_INTERVAL_MS = 10;
const WRITE_AT_ONCE_BYTES = 16 * 1024;

/**
 * Writes a stream to one client. The response's head is not sent before its first bytes, so that a failure until then
 * can still be reported with an HTTP status.
 */
export class ClientStream {
  begun = false;
  readonly #client: Client;
  readonly #writeKeepAlive: () => string;
  #headers: HeaderMap = {};
  #pending: Buffer[] = [];
  #pendingBytes = 0;
  #isWriteScheduled = false;
  #lastWriteAt = Number.NEGATIVE_INFINITY;
  #keepAliveTimer?: NodeJS.Timeout;

  constructor(client: Client, writeKeepAlive: () => string) {
    this.#client = client;
    this.#writeKeepAlive = writeKeepAlive;
  }

  /** Sets the response's headers and starts the keep-alive timer. It is called once the upstream has answered 200. */
  ready(headers: HeaderMap): void {
    this.#headers = headers;
    this.#keepAliveTimer ??= setTimeout(() => {
      this.add(this.#writeKeepAlive());
      this.flush();
    }, this.#client.keepAliveMs ?? KEEP_ALIVE_MS);
  }

  add(piece: Buffer | string): void {
    if (piece.length > 0) this.#pending.push(typeof piece === 'string' ? Buffer.from(piece) : piece);
    this.#pendingBytes += piece.length;
  }

  /**
   * Sends what was added, together with whatever closely follows it. Returns a promise if the client reads too slowly.
   */
  flush(): Promise<void> | undefined {
    if (this.#pending.length === 0) return undefined;
    this.#begin();
    if (this.#pendingBytes >= WRITE_AT_ONCE_BYTES) this.#write();
    else if (!this.#isWriteScheduled) {
      this.#isWriteScheduled = true;
      const wait = Math.ceil(this.#lastWriteAt + MIN_WRITE_INTERVAL_MS - performance.now());
      if (wait > 0) setTimeout(this.#write, wait);
      else process.nextTick(this.#write);
    }
    return this.#client.drained();
  }

  /** Sends what was added, and waits until the client has room for more. */
  async send(): Promise<void> {
    this.#write();
    await this.#client.drained();
  }

  /**
   * This must be called before the reply's last bytes are added, since a keep-alive must not land among or after them.
   */
  stopKeepAlive(): void {
    clearTimeout(this.#keepAliveTimer);
    this.#keepAliveTimer = undefined;
  }

  end(): void {
    this.#client.end(this.#takePending());
  }

  readonly #write = (): void => {
    this.#isWriteScheduled = false;
    if (this.#pending.length === 0) return;
    this.#client.write(this.#takePending());
    this.#lastWriteAt = performance.now();
    this.#keepAliveTimer?.refresh();
  };

  #begin(): void {
    if (!this.begun) this.#client.open(200, this.#headers);
    this.begun = true;
  }

  #takePending(): Buffer {
    this.#begin();
    const pieces = this.#pending;
    this.#pending = [];
    this.#pendingBytes = 0;
    return pieces.length === 1 ? (pieces[0] as Buffer) : Buffer.concat(pieces);
  }
}

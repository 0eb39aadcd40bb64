import type { Client, HeaderMap } from '../core/http.ts';

const KEEP_ALIVE_MS = 10_000;
/** A write costs more than all else for an event, so those that come faster than any screen could show share one. */
const PACE_MS = 10;
const FULL_BYTES = 16 * 1024;

/** The event stream to one client. It begins with its first bytes, so that until then a failure can still be a status. */
export class ClientStream {
  begun = false;
  readonly #client: Client;
  readonly #keepAlive: () => string;
  #headers: HeaderMap = {};
  #pieces: Buffer[] = [];
  #addedBytes = 0;
  #isDue = false;
  #writtenAt = Number.NEGATIVE_INFINITY;
  #timer?: NodeJS.Timeout;

  constructor(client: Client, keepAlive: () => string) {
    this.#client = client;
    this.#keepAlive = keepAlive;
  }

  /** The upstream has answered 200, so from now on a waiting client may be kept alive. */
  ready(headers: HeaderMap): void {
    this.#headers = headers;
    this.#timer ??= setTimeout(() => {
      this.add(this.#keepAlive());
      this.flush();
    }, KEEP_ALIVE_MS);
  }

  add(piece: Buffer | string): void {
    if (piece.length > 0) this.#pieces.push(typeof piece === 'string' ? Buffer.from(piece) : piece);
    this.#addedBytes += piece.length;
  }

  /** Sends what was added, with whatever closely follows it. Returns a promise if the client is behind. */
  flush(): Promise<void> | undefined {
    if (this.#pieces.length === 0) return undefined;
    this.#begin();
    if (this.#addedBytes >= FULL_BYTES) this.#write();
    else if (!this.#isDue) {
      this.#isDue = true;
      const wait = Math.ceil(this.#writtenAt + PACE_MS - performance.now());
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

  /** No keep-alive may follow: the reply's last bytes are on their way. */
  settle(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }

  end(): void {
    this.#client.end(this.#take());
  }

  readonly #write = (): void => {
    this.#isDue = false;
    if (this.#pieces.length === 0) return;
    this.#client.write(this.#take());
    this.#writtenAt = performance.now();
    this.#timer?.refresh();
  };

  #begin(): void {
    if (!this.begun) this.#client.open(200, this.#headers);
    this.begun = true;
  }

  #take(): Buffer {
    this.#begin();
    const pieces = this.#pieces;
    this.#pieces = [];
    this.#addedBytes = 0;
    return pieces.length === 1 ? (pieces[0] as Buffer) : Buffer.concat(pieces);
  }
}

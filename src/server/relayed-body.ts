import type { IncomingMessage } from 'node:http';
import { PassThrough, type Readable } from 'node:stream';
import { apiError } from '../core/api-error.ts';
import { LIMITS } from '../core/limits.ts';
import { Chunks } from '../util/chunks.ts';
import { Json } from '../util/json/json.ts';
import { asString } from '../util/json/value.ts';
import type { MemoryBudget } from './memory-budget.ts';
import { withoutByteOrderMark } from './request-body.ts';

/** How much of a form is searched for its `model` field. The rest of an upload is never held in memory. */
const FORM_PREFIX_BYTES = 2 ** 20;
const MODEL_IN_FORM =
  /^content-disposition: *form-data; *name="model"\r\n(?:[^\r\n]{1,200}\r\n){0,4}\r\n([^\r\n]{0,500})\r\n/im;

/** The body of a relayed request. Its start can be read first, and the upstream still gets every byte as it came. */
export class RelayedBody {
  /** The body, if it was read and is a JSON object. */
  json?: Json;
  /** The body may offer tools, but is compressed, past a limit or not quite JSON. */
  isUnreadable = false;
  model?: string;
  readonly #incoming: IncomingMessage;
  readonly #budget: MemoryBudget;
  readonly #exists: boolean;
  #chunks: Buffer[] = [];
  #size = 0;

  constructor(incoming: IncomingMessage, budget: MemoryBudget) {
    const { headers } = incoming;
    this.#incoming = incoming;
    this.#budget = budget;
    this.#exists = Number(headers['content-length']) > 0 || headers['transfer-encoding'] !== undefined;
  }

  /** Reads a JSON object whole, and of any other body only the start. A form is searched only if `needsModel`. */
  async inspect(needsModel: boolean): Promise<void> {
    if (!this.#exists) return;
    const { 'content-encoding': encoding = 'identity', 'content-type': type = '' } = this.#incoming.headers;
    if (encoding !== 'identity') this.isUnreadable = type.includes('json');
    else if (await this.#beginsAnObject()) await this.#readObject();
    else if (needsModel && /^multipart\//i.test(type)) {
      await this.#readUntil(() => this.#size >= FORM_PREFIX_BYTES);
      this.model = MODEL_IN_FORM.exec(this.#joined().toString())?.[1];
    }
  }

  /** Returns the whole body for sending, with the part that has been read in front. */
  toSend(): Buffer | Readable | null {
    if (!this.#exists) return null;
    if (this.#incoming.readableEnded) return this.#joined();
    // undici destroys the body of a request that fails. Without a stream in between, that would close the client's socket.
    const stream = new PassThrough();
    for (const chunk of this.#chunks.splice(0)) stream.write(chunk);
    return this.#incoming.pipe(stream);
  }

  release(): void {
    this.#budget.release(this.#size);
    this.#size = 0;
  }

  get #limit(): number {
    return Math.min(LIMITS.requestBytes, this.#budget.limit);
  }

  /** The content type is not trusted, since servers read JSON whatever it says and `curl -d` calls it a form. */
  async #beginsAnObject(): Promise<boolean> {
    let first: string | undefined;
    await this.#readUntil((chunk) => {
      first = /[^\s\xef\xbb\xbf]/.exec(chunk.toString('latin1'))?.[0];
      return first !== undefined || this.#size > this.#limit;
    });
    return first === undefined || first === '{';
  }

  async #readObject(): Promise<void> {
    const isTooLarge = () => Math.max(this.#size, Number(this.#incoming.headers['content-length'] ?? 0)) > this.#limit;
    if (!isTooLarge()) await this.#readUntil(isTooLarge);
    this.isUnreadable = isTooLarge();
    if (this.isUnreadable) return;
    const bytes = withoutByteOrderMark(Chunks.of(this.#joined()));
    this.json = Json.tryRead(bytes, { maxValues: LIMITS.values });
    // Some servers accept more than JSON, such as a trailing comma.
    this.isUnreadable = !this.json && bytes.includes('tools');
    this.model = asString(this.json?.get('model')?.parse());
  }

  #joined(): Buffer {
    if (this.#chunks.length !== 1) this.#chunks = [Buffer.concat(this.#chunks)];
    return this.#chunks[0] as Buffer;
  }

  /** Reads to the end of the body, or until `isEnough` says so of the latest chunk. */
  async #readUntil(isEnough: (chunk: Buffer) => boolean): Promise<void> {
    if (this.#incoming.readableEnded) return;
    try {
      for await (const chunk of this.#incoming.iterator({ destroyOnReturn: false })) {
        this.#budget.reserve(chunk.length);
        this.#size += chunk.length;
        this.#chunks.push(chunk);
        if (isEnough(chunk)) return;
      }
    } catch (error) {
      throw this.#incoming.errored || this.#incoming.destroyed ? apiError('client_left', 'The client left.') : error;
    }
  }
}

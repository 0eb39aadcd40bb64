import { IncomingMessage } from 'node:http';
import { apiError } from '../core/api-error.ts';
import { LIMITS } from '../core/limits.ts';
import { recentToolLists } from '../protocols/tools.ts';
import { POOLED_FROM } from '../upstream/upstream-client.ts';
import { Json } from '../util/json/json.ts';
import type { JsonError } from '../util/json/json-error.ts';
import { BufferPool } from './buffer-pool.ts';
import { free } from './free.ts';
import type { MemoryBudget } from './memory-budget.ts';

const pool = new BufferPool();

/** The rest of the body is not read, so the connection cannot be used again. */
const tooLarge = (limit: number) =>
  apiError('request_too_large', `The request body is larger than the limit of ${limit / 2 ** 20} MiB.`, {
    connection: 'close',
  });

/** Node's parser makes a new buffer for each chunk. A host app's listener or injected payload would not be ours to free. */
const ownsChunks = (request: IncomingMessage) =>
  request instanceof IncomingMessage && request.listenerCount('data') === 1;

/** A checked request's body, which is counted against the budget for as long as it is held. */
export class RequestBody {
  readonly #budget: MemoryBudget;
  #size = 0;
  #borrowed?: Buffer;

  constructor(budget: MemoryBudget) {
    this.#budget = budget;
  }

  async read(request: IncomingMessage): Promise<Json> {
    const { 'content-length': length, 'content-encoding': encoding = 'identity' } = request.headers;
    if (encoding !== 'identity')
      throw apiError('unsupported_encoding', 'A compressed request body cannot be checked. Send it plain.');
    const bytes = await this.#receive(request, Number(length ?? 0));
    let body: Json;
    try {
      // A request that was saved on Windows and sent with `curl -d @file` begins with a byte order mark.
      body = Json.read(bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf ? bytes.subarray(3) : bytes, {
        maxValues: LIMITS.values,
        known: recentToolLists,
      });
    } catch (error) {
      const { message, offset, pastLimit } = error as JsonError;
      if (pastLimit) throw apiError('request_too_large', `The request body is too large: ${message}.`);
      throw apiError('invalid_request', `The request body is not JSON: at byte ${offset}, ${message}.`);
    }
    if (body.kind !== 'object') throw apiError('invalid_request', 'The request body must be a JSON object.');
    return body;
  }

  /** `isSent`: the upstream has answered, so the body is written or its connection closed, and no write points into it. */
  release(isSent: boolean): void {
    this.#budget.take(-this.#size);
    this.#size = 0;
    if (isSent && this.#borrowed) pool.takeBack(this.#borrowed);
  }

  #receive(request: IncomingMessage, length: number): Promise<Buffer> {
    const limit = Math.min(LIMITS.requestBytes, this.#budget.limit);
    if (length > limit) throw tooLarge(limit);
    this.#budget.expect(length);
    const whole = length > POOLED_FROM ? pool.lend(length) : undefined;
    this.#borrowed = whole;
    const chunks: Buffer[] = [];
    return new Promise((resolve, reject) => {
      const take = (chunk: Buffer) => {
        try {
          if (this.#size + chunk.length > limit) throw tooLarge(limit);
          this.#budget.take(chunk.length);
          whole?.set(chunk, this.#size);
          this.#size += chunk.length;
          if (!whole) chunks.push(chunk);
          else if (ownsChunks(request)) free(chunk);
        } catch (error) {
          request.off('data', take);
          reject(error);
        }
      };
      request.on('data', take);
      request.on('end', () =>
        resolve(
          whole?.subarray(0, this.#size) ??
            (chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks.splice(0))),
        ),
      );
      request.on('error', () => reject(apiError('client_left', 'The client left.')));
    });
  }
}

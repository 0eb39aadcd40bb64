import type { IncomingMessage } from 'node:http';
import { apiError } from '../core/api-error.ts';
import { LIMITS } from '../core/limits.ts';
import { ChunkCollector, Chunks } from '../util/chunks.ts';
import { Json } from '../util/json/json.ts';
import type { JsonError } from '../util/json/json-error.ts';
import type { ScanOptions } from '../util/json/scan.ts';
import type { MemoryBudget } from './memory-budget.ts';

/** The rest of the body is not read, so the connection cannot be used again. */
const tooLarge = (limit: number) =>
  apiError('request_too_large', `The request body is larger than the limit of ${limit / 2 ** 20} MiB.`, {
    connection: 'close',
  });

/** A request that was saved on Windows and sent with `curl -d @file` begins with a byte order mark. */
export const withoutByteOrderMark = (bytes: Chunks): Chunks =>
  bytes.byteAt(0) === 0xef && bytes.byteAt(1) === 0xbb && bytes.byteAt(2) === 0xbf
    ? new Chunks(bytes.pieces(3))
    : bytes;

/** The body of a checked request. It counts against the memory budget until it is released. */
export class RequestBody {
  readonly #budget: MemoryBudget;
  #size = 0;

  constructor(budget: MemoryBudget) {
    this.#budget = budget;
  }

  async read(incoming: IncomingMessage, { known, levels }: ScanOptions): Promise<Json> {
    const { 'content-length': length, 'content-encoding': encoding = 'identity' } = incoming.headers;
    if (encoding !== 'identity')
      throw apiError('unsupported_encoding', 'A compressed request body cannot be checked. Send it plain.');
    const received = await this.#receive(incoming, Number(length ?? 0));
    let body: Json;
    try {
      body = Json.read(withoutByteOrderMark(received), { maxValues: LIMITS.values, known, levels });
    } catch (error) {
      const { message, offset, pastLimit } = error as JsonError;
      if (pastLimit) throw apiError('request_too_large', `The request body is too large: ${message}.`);
      throw apiError('invalid_request', `The request body is not JSON: at byte ${offset}, ${message}.`);
    }
    if (body.kind !== 'object') throw apiError('invalid_request', 'The request body must be a JSON object.');
    return body;
  }

  release(): void {
    this.#budget.release(this.#size);
    this.#size = 0;
  }

  #receive(incoming: IncomingMessage, declaredLength: number): Promise<Chunks> {
    const limit = Math.min(LIMITS.requestBytes, this.#budget.limit);
    if (declaredLength > limit) throw tooLarge(limit);
    this.#budget.assertRoomFor(declaredLength);
    const chunks = new ChunkCollector();
    return new Promise((resolve, reject) => {
      const onData = (chunk: Buffer) => {
        try {
          if (this.#size + chunk.length > limit) throw tooLarge(limit);
          this.#budget.reserve(chunk.length);
          this.#size += chunk.length;
          chunks.add(chunk);
        } catch (error) {
          incoming.off('data', onData);
          reject(error);
        }
      };
      incoming.on('data', onData);
      incoming.on('end', () => resolve(chunks.finish()));
      incoming.on('error', () => reject(apiError('client_left', 'The client left.')));
    });
  }
}

import type { IncomingMessage } from 'node:http';
import { apiError } from '../core/api-error.ts';
import { LIMITS } from '../core/limits.ts';
import { Json } from '../util/json/json.ts';
import type { JsonError } from '../util/json/json-error.ts';
import type { MemoryBudget } from './memory-budget.ts';

/** Node reads this much from a socket at once, so a body up to this size usually comes as a single chunk. */
const SOCKET_READ_BYTES = 64 * 1024;

/** The rest of the body is not read, so the connection cannot be used again. */
const tooLarge = (limit: number) =>
  apiError('request_too_large', `The request body is larger than the limit of ${limit / 2 ** 20} MiB.`, {
    connection: 'close',
  });

/** A request that was saved on Windows and sent with `curl -d @file` begins with a byte order mark. */
export const withoutByteOrderMark = (bytes: Buffer): Buffer =>
  bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf ? bytes.subarray(3) : bytes;

/** The body of a checked request. It counts against the memory budget until it is released. */
export class RequestBody {
  readonly #budget: MemoryBudget;
  #size = 0;

  constructor(budget: MemoryBudget) {
    this.#budget = budget;
  }

  /** `knownArrays` are known to be valid JSON, so the scan steps over any of them that the body repeats. */
  async read(incoming: IncomingMessage, knownArrays: readonly Buffer[]): Promise<Json> {
    const { 'content-length': length, 'content-encoding': encoding = 'identity' } = incoming.headers;
    if (encoding !== 'identity')
      throw apiError('unsupported_encoding', 'A compressed request body cannot be checked. Send it plain.');
    const bytes = await this.#receive(incoming, Number(length ?? 0));
    let body: Json;
    try {
      body = Json.read(withoutByteOrderMark(bytes), { maxValues: LIMITS.values, known: knownArrays });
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

  #receive(incoming: IncomingMessage, declaredLength: number): Promise<Buffer> {
    const limit = Math.min(LIMITS.requestBytes, this.#budget.limit);
    if (declaredLength > limit) throw tooLarge(limit);
    this.#budget.assertRoomFor(declaredLength);
    // A large body is copied into place as it comes. Joining its chunks at the end would hold it in memory twice.
    const whole = declaredLength > SOCKET_READ_BYTES ? Buffer.allocUnsafeSlow(declaredLength) : undefined;
    const chunks: Buffer[] = [];
    return new Promise((resolve, reject) => {
      const onData = (chunk: Buffer) => {
        try {
          const offset = this.#size;
          if (offset + chunk.length > limit) throw tooLarge(limit);
          this.#budget.reserve(chunk.length);
          this.#size += chunk.length;
          if (whole) whole.set(chunk, offset);
          else chunks.push(chunk);
        } catch (error) {
          incoming.off('data', onData);
          reject(error);
        }
      };
      incoming.on('data', onData);
      incoming.on('end', () => {
        if (whole) resolve(whole.subarray(0, this.#size));
        else resolve(chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks.splice(0)));
      });
      incoming.on('error', () => reject(apiError('client_left', 'The client left.')));
    });
  }
}

import { deflateRawSync, inflateRawSync } from 'node:zlib';

const BLOCK_BYTES = 256 * 1024;
const PLAIN_BYTES = 4 * 2 ** 20;

/**
 * Held bytes in order. A long argument that comes a token at a time is fifty times its size in nearly equal
 * events, so past a few megabytes they are packed.
 */
export class CompressedBuffer {
  /** The memory that it takes. */
  size = 0;
  readonly #blocks: { bytes: Buffer; isPacked: boolean }[] = [];
  #recent: Buffer[] = [];
  #recentBytes = 0;

  add(bytes: Buffer): void {
    this.#recent.push(bytes);
    this.#recentBytes += bytes.length;
    this.size += bytes.length;
    if (this.#recentBytes < BLOCK_BYTES) return;

    const plain = Buffer.concat(this.#recent);
    const isPacked = this.size > PLAIN_BYTES;
    const block = { bytes: isPacked ? deflateRawSync(plain, { level: 1 }) : plain, isPacked };
    this.#blocks.push(block);
    this.size += block.bytes.length - plain.length;
    this.#recent = [];
    this.#recentBytes = 0;
  }

  *[Symbol.iterator](): Generator<Buffer> {
    for (const { bytes, isPacked } of this.#blocks) yield isPacked ? inflateRawSync(bytes) : bytes;
    yield Buffer.concat(this.#recent);
  }
}

import { deflateRawSync, inflateRawSync } from 'node:zlib';

const BLOCK_BYTES = 256 * 1024;
const COMPRESS_AFTER_BYTES = 4 * 2 ** 20;

/**
 * Buffers bytes in order, and compresses them once there are more than a few megabytes. A long argument that is
 * streamed a token at a time takes fifty times its own size, in events that are nearly equal.
 */
export class CompressedBuffer {
  /** The number of bytes that the buffer takes in memory. */
  size = 0;
  readonly #blocks: { bytes: Buffer; isCompressed: boolean }[] = [];
  #recent: Buffer[] = [];
  #recentBytes = 0;

  add(bytes: Buffer): void {
    this.#recent.push(bytes);
    this.#recentBytes += bytes.length;
    this.size += bytes.length;
    if (this.#recentBytes < BLOCK_BYTES) return;

    const plain = Buffer.concat(this.#recent);
    const isCompressed = this.size > COMPRESS_AFTER_BYTES;
    const block = { bytes: isCompressed ? deflateRawSync(plain, { level: 1 }) : plain, isCompressed };
    this.#blocks.push(block);
    this.size += block.bytes.length - plain.length;
    this.#recent = [];
    this.#recentBytes = 0;
  }

  *[Symbol.iterator](): Generator<Buffer> {
    for (const { bytes, isCompressed } of this.#blocks) yield isCompressed ? inflateRawSync(bytes) : bytes;
    yield Buffer.concat(this.#recent);
  }
}

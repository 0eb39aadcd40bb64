/** Shorter pieces are joined with their neighbours, because each chunk costs an object and a write to a socket. */
const SHORT_BYTES = 16 * 1024;

/** Collects pieces of bytes in order. Long pieces are kept as they are, without a copy. */
export class ChunkCollector {
  readonly #chunks: Buffer[] = [];
  #short: Buffer[] = [];
  #shortBytes = 0;

  add(piece: Buffer): void {
    if (piece.length >= SHORT_BYTES) {
      this.#joinShort();
      this.#chunks.push(piece);
    } else if (piece.length > 0) {
      this.#short.push(piece);
      this.#shortBytes += piece.length;
      if (this.#shortBytes >= SHORT_BYTES) this.#joinShort();
    }
  }

  finish(): Chunks {
    this.#joinShort();
    return new Chunks(this.#chunks.splice(0));
  }

  #joinShort(): void {
    if (this.#short.length === 0) return;
    this.#chunks.push(joined(this.#short));
    this.#short = [];
    this.#shortBytes = 0;
  }
}

const joined = (pieces: readonly Buffer[]): Buffer =>
  pieces.length === 1 ? (pieces[0] as Buffer) : Buffer.concat(pieces);

/**
 * Bytes that stay in the chunks in which they came. A copy of a large body would double its memory, and V8 answers that
 * much garbage with full collections, which cost several times as much as checking the request.
 */
export class Chunks {
  readonly length: number;
  #list: readonly Buffer[];
  /** The offset at which each chunk ends. */
  #ends: number[];

  constructor(list: readonly Buffer[]) {
    let length = 0;
    this.#list = list;
    this.#ends = list.map((chunk) => (length += chunk.length));
    this.length = length;
  }

  static of(bytes: Chunks | Buffer | string): Chunks {
    return bytes instanceof Chunks ? bytes : new Chunks([typeof bytes === 'string' ? Buffer.from(bytes) : bytes]);
  }

  static collect(pieces: readonly Buffer[]): Chunks {
    const collector = new ChunkCollector();
    for (const piece of pieces) collector.add(piece);
    return collector.finish();
  }

  get list(): readonly Buffer[] {
    return this.#list;
  }

  /** All the bytes as one buffer, which from then on is the only chunk. */
  join(): Buffer {
    const whole = joined(this.#list);
    this.#list = [whole];
    this.#ends = [this.length];
    return whole;
  }

  byteAt(at: number): number | undefined {
    const index = this.#indexAt(at);
    return this.#list[index]?.[at - this.#startOf(index)];
  }

  /** The offset at which the chunk that holds `at` ends. */
  chunkEnd(at: number): number {
    return this.#ends[this.#indexAt(at)] ?? 0;
  }

  /** Views of the bytes in a range, one for each chunk that the range touches. */
  pieces(start: number, end = this.length): Buffer[] {
    const pieces: Buffer[] = [];
    for (let index = this.#indexAt(start); index < this.#list.length; index++) {
      const chunk = this.#list[index] as Buffer;
      const offset = this.#startOf(index);
      const isWhole = start <= offset && end >= offset + chunk.length;
      pieces.push(isWhole ? chunk : chunk.subarray(Math.max(start - offset, 0), end - offset));
      if (end <= offset + chunk.length) break;
    }
    return pieces;
  }

  /** The bytes in a range. They are a view if one chunk holds them all, and otherwise a copy. */
  slice(start: number, end = this.length): Buffer {
    const [first] = this.#list;
    return start === 0 && first && first.length === Math.min(end, this.length)
      ? first
      : joined(this.pieces(start, end));
  }

  toString(start = 0, end = this.length): string {
    const index = this.#indexAt(start);
    const chunk = this.#list[index];
    const offset = this.#startOf(index);
    if (chunk && end <= offset + chunk.length) return chunk.toString('utf8', start - offset, end - offset);
    return this.slice(start, end).toString();
  }

  /** Whether `wanted` stands at an offset. */
  hasAt(wanted: Buffer, start: number): boolean {
    if (start + wanted.length > this.length) return false;
    let compared = 0;
    for (const piece of this.pieces(start, start + wanted.length)) {
      if (piece.compare(wanted, compared, compared + piece.length) !== 0) return false;
      compared += piece.length;
    }
    return true;
  }

  includes(text: string): boolean {
    const wanted = Buffer.from(text);
    const aroundEnd = (end: number) => this.slice(Math.max(end - wanted.length, 0), end + wanted.length);
    return (
      this.#list.some((chunk) => chunk.includes(wanted)) || this.#ends.some((end) => aroundEnd(end).includes(wanted))
    );
  }

  #startOf(index: number): number {
    return index > 0 ? (this.#ends[index - 1] as number) : 0;
  }

  /** The position of the chunk that holds an offset, or of the last chunk if the offset is past the end. */
  #indexAt(at: number): number {
    let low = 0;
    for (let high = this.#ends.length - 1; low < high; ) {
      const middle = (low + high) >> 1;
      if (at < (this.#ends[middle] as number)) high = middle;
      else low = middle + 1;
    }
    return low;
  }
}

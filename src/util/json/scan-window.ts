import type { Chunks } from '../chunks.ts';

/** Larger than any buffer that is scanned, but still a small integer to V8, which compares those faster than Infinity. */
export const NO_LIMIT = 2 ** 30 - 1;
/** The window moves on when fewer bytes than this are left in it. */
const MARGIN = 128;
/** This many bytes are copied to make a window that reaches from one chunk into the next. */
const BRIDGE = 4 * MARGIN;

/**
 * The part of a text that the scanner is reading, which is the rest of a chunk or a short copy across two chunks. The
 * scanner moves it between tokens and inside strings. So only a number or a run of white space that is longer than the
 * margin can be cut off, and the scan then fails, as it does at the end of an incomplete text.
 */
export class ScanWindow {
  readonly #source: Chunks;
  bytes!: Buffer;
  words!: DataView;
  /** The offset of `bytes` in the whole text. */
  offset = 0;
  /** Past this position in `bytes`, the window must move on. */
  limit = 0;

  constructor(source: Chunks) {
    this.#source = source;
  }

  /**
   * Moves the window to a position in `bytes`, and returns that position in the new window. A text in one piece is
   * its own window, so that the positions in errors are offsets in the text.
   */
  moveTo(at: number): number {
    const source = this.#source;
    const position = this.offset + at;
    const offset = source.list.length > 1 ? position : 0;
    const bytes = source.slice(offset, Math.max(source.chunkEnd(offset), offset + BRIDGE));
    this.offset = offset;
    this.bytes = bytes;
    this.words = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    this.limit = offset + bytes.length < source.length ? bytes.length - MARGIN : NO_LIMIT;
    return position - offset;
  }
}

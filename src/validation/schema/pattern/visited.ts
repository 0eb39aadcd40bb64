import { countSteps } from '../../work.ts';

/** One bit for each position in the text, and the range of bytes in which any is set. */
interface Row {
  bits: Uint8Array;
  low: number;
  high: number;
}

/** The positions at which each step of a program has been tried. */
export class Visited {
  readonly #rows = new Map<number, Row>();
  readonly #bytes: number;

  constructor(textLength: number) {
    this.#bytes = (textLength >> 3) + 1;
  }

  /** Records the visit, and says whether it is the first. */
  add(step: number, at: number): boolean {
    const row = this.#rows.get(step) ?? this.#newRow(step);
    const byte = at >> 3;
    const before = row.bits[byte] as number;
    row.bits[byte] = before | (1 << (at & 7));
    if (byte < row.low) row.low = byte;
    if (byte > row.high) row.high = byte;
    return row.bits[byte] !== before;
  }

  clear(): void {
    for (const row of this.#rows.values()) {
      countSteps('textSteps', 1 + Math.max(row.high - row.low, 0));
      row.bits.fill(0, row.low, row.high + 1);
      row.low = this.#bytes;
      row.high = 0;
    }
  }

  #newRow(step: number): Row {
    // Counting the bytes makes the limit on steps a limit on memory too.
    countSteps('textSteps', this.#bytes);
    const row = { bits: new Uint8Array(this.#bytes), low: this.#bytes, high: 0 };
    this.#rows.set(step, row);
    return row;
  }
}

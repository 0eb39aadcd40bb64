import { asString, tryParse } from '../../util/json/value.ts';
import type { Span } from './span.ts';

/** Secrets are searched for by their pieces of this length, so that the time does not grow with their number. */
const PIECE = 4;
/** A run of pieces this long is masked even where it is neither a whole secret nor cut off. */
const LONG_RUN = 16;
const MAX_PIECES = 2 ** 16;
const HASHES = 2 ** 15;
/** A message ends or begins an excerpt with one of these. */
const CUT_MARKS = /[…`]/;
/** How a message quotes a value that is shorter than a piece. */
const SHORT_VALUE = /(?<=")[^"]{1,3}(?=")|(?<=\b(?:got|number) )[\d.-]{1,3}\b/g;

/** Numbers the piece at a position, so that most positions are ruled out without making a string of it. */
const hashAt = (text: string, at: number) =>
  (text.charCodeAt(at) * 29791 +
    text.charCodeAt(at + 1) * 961 +
    text.charCodeAt(at + 2) * 31 +
    text.charCodeAt(at + 3)) %
  HASHES;

/** A secret as it was written, as it reads once decoded, as JSON writes it, and as an excerpt shows control characters. */
function spellingsOf(written: string): Set<string> {
  const decoded = asString(tryParse(`"${written}"`)) ?? written;
  const encode = (text: string) => JSON.stringify(text).slice(1, -1);
  const shown = written.replace(/\p{Cc}/gu, (character) => (character === '\n' ? '⏎' : '␣'));
  return new Set([written, decoded, encode(decoded), encode(written), shown]);
}

/** The secrets that a request has shown so far. They are found again without their names, and also when cut short. */
export class KnownValues {
  /** There were more secrets than can be searched for. */
  isFull = false;
  /** Maps each piece to the length of the shortest secret that has it. */
  readonly #pieces = new Map<string, number>();
  /** Has a 1 at the hash of each piece. */
  #hashes?: Uint8Array;
  readonly #short = new Set<string>();
  readonly #added = new Set<string>();
  /** What `findIn` has found in each text since the last secret was added. */
  readonly #found = new Map<string, Span[]>();
  #room = MAX_PIECES;

  add(written: string): void {
    if (this.isFull || this.#added.has(written)) return;
    this.#added.add(written);
    this.#found.clear();
    this.#hashes ??= new Uint8Array(HASHES);
    for (const secret of written.length > this.#room ? [written] : spellingsOf(written)) {
      if (secret.length < PIECE && this.#room > 0) this.#short.add(secret);
      for (let at = 0; at + PIECE <= Math.min(secret.length, this.#room); at++) {
        this.#hashes[hashAt(secret, at)] = 1;
        const piece = secret.slice(at, at + PIECE);
        this.#pieces.set(piece, Math.min(this.#pieces.get(piece) ?? LONG_RUN, secret.length));
      }
      this.#room = Math.max(0, this.#room - secret.length);
    }
    this.isFull = this.#room === 0;
  }

  findIn(text: string): readonly Span[] {
    if (this.#pieces.size === 0) return [];
    const spans = this.#found.get(text) ?? [...this.#search(text)];
    this.#found.set(text, spans);
    return spans;
  }

  *#search(text: string): Generator<Span> {
    const lengthAt = (at: number) =>
      this.#hashes?.[hashAt(text, at)] ? this.#pieces.get(text.slice(at, at + PIECE)) : undefined;
    for (let start = 0; start + PIECE <= text.length; start++) {
      let shortest = lengthAt(start);
      if (shortest === undefined) continue;
      let last = start;
      for (let next = lengthAt(last + 1); next !== undefined; next = lengthAt(++last + 1))
        shortest = Math.min(shortest, next);
      const end = last + PIECE;
      if (end - start >= shortest || CUT_MARKS.test(text.charAt(start - 1) + text.charAt(end))) yield { start, end };
      start = last;
    }
  }

  /** Finds the secrets of under four characters that a message quotes. Anywhere else they would match by chance. */
  *findShortIn(message: string): Generator<Span> {
    if (this.#short.size === 0) return;
    for (const { index, 0: value } of message.matchAll(SHORT_VALUE))
      if (this.#short.has(value)) yield { start: index, end: index + value.length };
  }
}

import { Json } from '../../util/json/json.ts';
import type { StreamDeviations } from './deviations.ts';

/** Pieces that each repeat the one before, and add up to this length, cannot be objects nested in each other. */
const SURELY_REPEATED_LENGTH = 64 * 1024;
const REPEATED = 'the arguments are repeated in later chunks';

/**
 * Joins the pieces of a call's arguments. Some servers send `{}` before the real arguments, send all the arguments so
 * far in each piece, or repeat them whole at the end.
 */
export class StreamedArguments {
  /** The latest piece that was not empty. */
  lastPiece = '';
  readonly #deviations: StreamDeviations;
  /** A custom tool's input is free text, in which any piece may rightly follow any other. */
  readonly #isJson: boolean;
  #joined = '';
  #totalLength = 0;
  /** Whether every piece began with the piece before it. */
  #isCumulative = true;

  constructor(isJson: boolean, deviations: StreamDeviations) {
    this.#isJson = isJson;
    this.#deviations = deviations;
  }

  /** Returns what the piece adds to the text that is kept. */
  add(piece: string): string {
    if (piece === '') return '';
    if (this.#isJson && this.isPlaceholder && /^\s*\{/.test(piece)) {
      this.#deviations.note('{} comes before the arguments');
      this.#joined = '';
      this.lastPiece = '';
    }
    const before = this.lastPiece;
    this.lastPiece = piece;
    this.#isCumulative &&= piece.startsWith(before);
    this.#totalLength += piece.length;
    // Keeping every repeat would take memory that grows with the square of the arguments' length.
    if (this.#isCumulative && before.startsWith('{') && this.#totalLength - piece.length > SURELY_REPEATED_LENGTH) {
      this.#deviations.noteInEvent(REPEATED);
      this.#joined = piece;
      return piece.slice(before.length);
    }
    this.#joined += piece;
    return piece;
  }

  get isPlaceholder(): boolean {
    return this.#joined === '{}';
  }

  /** Whether the pieces so far make a whole JSON object. */
  get isComplete(): boolean {
    return /\}\s*$/.test(this.lastPiece.slice(-64)) && Json.tryRead(this.#read()) !== undefined;
  }

  text(): string {
    const text = this.#read();
    if (text !== this.#joined) this.#deviations.note(REPEATED);
    return text;
  }

  #read(): string {
    const joined = this.#joined;
    const last = this.lastPiece;
    const mayRepeat = joined !== last && (this.#isCumulative || joined === last + last);
    return mayRepeat && !Json.tryRead(joined) && Json.tryRead(last) ? last : joined;
  }
}

const SPACE = /\s*/y;

/**
 * A position in text that may still be growing. It records whether a reader ran into the end of the text, so that the
 * same reader works on whole replies and on streams.
 */
export class Cursor {
  readonly text: string;
  at: number;
  /** A reader ran into the end of the text, so more text could change its result. */
  needsMoreText = false;
  /** A bracket, string or tag was opened and never closed. */
  hasUnclosed = false;
  #furthest = 0;

  constructor(text: string, at = 0) {
    this.text = text;
    this.at = at;
  }

  /** The furthest position that any reader reached, even if it then went back. */
  get reach(): number {
    return Math.max(this.#furthest, this.at);
  }

  atEnd(): boolean {
    const ended = this.at >= this.text.length;
    this.needsMoreText ||= ended;
    return ended;
  }

  /** Returns the first of `literals` that comes next, without moving. */
  sees(...literals: readonly string[]): string | undefined {
    const { text, at } = this;
    const next = at < text.length ? text.charCodeAt(at) : undefined;
    for (const literal of literals) {
      // Comparing one character is far quicker than `startsWith`, and rules out nearly every literal.
      if (next !== undefined && literal !== '' && literal.charCodeAt(0) !== next) continue;
      if (text.startsWith(literal, at)) return literal;
      if (text.length - at < literal.length && literal.startsWith(text.slice(at))) this.needsMoreText = true;
    }
    return undefined;
  }

  /** Steps over the first of `literals` that comes next. */
  eat(...literals: readonly string[]): string | undefined {
    const literal = this.sees(...literals);
    this.at += literal?.length ?? 0;
    return literal;
  }

  /** Steps over a run of characters. `run` is a sticky pattern for one repeated class, such as `/\w{0,9}/y`. */
  take(run: RegExp): string {
    run.lastIndex = this.at;
    const taken = run.exec(this.text)?.[0] ?? '';
    this.at += taken.length;
    this.atEnd();
    return taken;
  }

  skipSpace(): this {
    this.take(SPACE);
    return this;
  }

  /** Steps over `closer`, and returns the text before it. */
  until(closer: string): string | undefined {
    const found = this.text.indexOf(closer, this.at);
    if (found < 0) {
      this.needsMoreText = true;
      this.#furthest = this.text.length;
      return undefined;
    }
    const inside = this.text.slice(this.at, found);
    this.at = found + closer.length;
    return inside;
  }

  /** Steps over `closer`. The end of the text or an outer closing bracket is accepted too, but sets `hasUnclosed`. */
  close(closer: string): boolean {
    if (this.skipSpace().eat(closer)) return true;
    if (!this.atEnd() && !this.sees('}', ']', ')')) return false;
    this.hasUnclosed = true;
    return true;
  }

  /** Moves to the end of the text, because what is being read is never closed. */
  runOut(): void {
    this.at = this.text.length;
    this.hasUnclosed = true;
    this.needsMoreText = true;
  }

  /** Runs `read`, and goes back if it finds nothing. */
  attempt<T>(read: () => T): T {
    const { at, hasUnclosed } = this;
    const result = read();
    if (!result) this.#goBack(at, hasUnclosed);
    return result;
  }

  /** Runs `read`, and goes back. */
  peek<T>(read: () => T): T {
    const { at, hasUnclosed } = this;
    const result = read();
    this.#goBack(at, hasUnclosed);
    return result;
  }

  #goBack(at: number, hasUnclosed: boolean): void {
    this.#furthest = this.reach;
    this.at = at;
    this.hasUnclosed = hasUnclosed;
  }
}

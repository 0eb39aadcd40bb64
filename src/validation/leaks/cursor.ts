const SPACE = /\s*/y;

/**
 * A position in text that may still be growing. It notes when a reader's answer depended on where the text ends,
 * so one reader serves whole replies and streams.
 */
export class Cursor {
  readonly text: string;
  at: number;
  /** More text could change what was read. */
  starved = false;
  /** Something that was opened was never closed. */
  broken = false;
  #furthest = 0;

  constructor(text: string, at = 0) {
    this.text = text;
    this.at = at;
  }

  /** How far any reader got, even one that was then taken back. */
  get reach(): number {
    return Math.max(this.#furthest, this.at);
  }

  atEnd(): boolean {
    const ended = this.at >= this.text.length;
    this.starved ||= ended;
    return ended;
  }

  /** The first of `literals` that comes next. */
  sees(...literals: readonly string[]): string | undefined {
    const { text, at } = this;
    for (const literal of literals) {
      if (text.startsWith(literal, at)) return literal;
      if (text.length - at < literal.length && literal.startsWith(text.slice(at))) this.starved = true;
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
      this.starved = true;
      return undefined;
    }
    const inside = this.text.slice(this.at, found);
    this.at = found + closer.length;
    return inside;
  }

  /** Steps over `closer`. The end of the text or an outer bracket closes too, and sets `broken`. */
  close(closer: string): boolean {
    if (this.skipSpace().eat(closer)) return true;
    if (!this.atEnd() && !this.sees('}', ']', ')')) return false;
    this.broken = true;
    return true;
  }

  /** Runs `read`, and goes back if it finds nothing. */
  attempt<T>(read: () => T): T {
    const { at } = this;
    const result = read();
    if (!result) this.#goBack(at);
    return result;
  }

  /** Runs `read`, and goes back. */
  peek<T>(read: () => T): T {
    const { at } = this;
    const result = read();
    this.#goBack(at);
    return result;
  }

  #goBack(at: number): void {
    this.#furthest = this.reach;
    this.at = at;
  }
}

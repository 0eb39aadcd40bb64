import type { Cursor } from './cursor.ts';

const escapeForPattern = (text: string): string => text.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');

/** A set of literals that is matched in one step, however many there are. */
export class Tokens {
  /** As the inside of a pattern's class. */
  readonly firstCharacters: string;
  readonly #pattern: RegExp;
  readonly #beginnings = new Set<string>();
  readonly #longest: number;
  readonly #firstCodes = new Uint8Array(0x80);

  /** Each literal must begin with an ASCII character. */
  constructor(literals: readonly string[]) {
    const longestFirst = literals.toSorted((a, b) => b.length - a.length);
    this.#pattern = new RegExp(longestFirst.map(escapeForPattern).join('|'), 'y');
    this.firstCharacters = escapeForPattern(literals.map((literal) => literal.charAt(0)).join(''));
    this.#longest = longestFirst[0]?.length ?? 0;
    for (const literal of literals) {
      this.#firstCodes[literal.charCodeAt(0)] = 1;
      for (let length = 0; length < literal.length; length++) this.#beginnings.add(literal.slice(0, length));
    }
  }

  canBeginWith(code: number): boolean {
    return code < 0x80 && this.#firstCodes[code] === 1;
  }

  /** The longest token that comes next. */
  seenAt(cursor: Cursor): string | undefined {
    const { text, at } = cursor;
    if (text.length - at < this.#longest && this.#beginnings.has(text.slice(at))) cursor.needsMoreText = true;
    this.#pattern.lastIndex = at;
    return this.#pattern.exec(text)?.[0];
  }
}

// The parsed form of a regular expression, whichever language it was written for.

/** Says whether a code point belongs to a class of characters. */
export type CharacterTest = (codePoint: number) => boolean;

/** Says whether an anchor such as `^` or `\b` holds at a position. */
export type PositionTest = (text: string, at: number) => boolean;

export type Expression =
  | { kind: 'character'; test: CharacterTest }
  | { kind: 'anchor'; test: PositionTest }
  | { kind: 'sequence'; items: Expression[] }
  | { kind: 'choice'; options: Expression[] }
  | { kind: 'repeat'; body: Expression; min: number; max: number; isLazy: boolean; groups: number[] }
  | { kind: 'group'; body: Expression; index: number }
  | { kind: 'lookaround'; body: Expression; isBehind: boolean; isNegated: boolean }
  | { kind: 'atomic'; body: Expression }
  | { kind: 'backreference'; groups: number[]; ignoresCase: boolean };

export interface ParsedPattern {
  root: Expression;
  groupCount: number;
  hasBackreference: boolean;
}

/** The points on which the languages read the same text differently. */
export interface Dialect {
  /** As in Python and Rust, `\w`, `\d` and `\b` cover every script, and a `]` that opens a class is a member of it. */
  isUnicode: boolean;
  /** As in Rust, a class may hold classes, joined by `&&`, `--` or `~~`. */
  hasNestedClasses: boolean;
}

/** A pattern's text with the position that has been read up to. */
export class Scanner {
  readonly source: string;
  at = 0;

  constructor(source: string) {
    this.source = source;
  }

  /** Moves past what the sticky `token` matches here, if it does. */
  take(token: RegExp): RegExpExecArray | null {
    token.lastIndex = this.at;
    const match = token.exec(this.source);
    if (match) this.at = token.lastIndex;
    return match;
  }

  sees(token: RegExp): boolean {
    token.lastIndex = this.at;
    return token.test(this.source);
  }

  expect(token: RegExp): RegExpExecArray {
    return this.take(token) ?? this.fail();
  }

  fail(): never {
    throw new SyntaxError(`the pattern cannot be read at position ${this.at}`);
  }
}

export function codePointBefore(text: string, at: number): number {
  const pair = at > 1 ? (text.codePointAt(at - 2) as number) : 0;
  return pair > 0xffff ? pair : text.charCodeAt(at - 1);
}

// Parses the regular expressions of JavaScript, Python, Go and Rust. Their syntaxes seldom clash, so one parser reads all.
import { readCharacter, readClass, testFor, wordClass } from './characters.ts';
import {
  codePointBefore,
  type Dialect,
  type Expression,
  type ParsedPattern,
  type PositionTest,
  Scanner,
} from './syntax.ts';

const QUANTIFIER = /([*+?])|\{(\d+)\}|\{(\d*),(\d*)\}/y;
/** Only Python reads `{,5}` as a quantifier. */
const JAVASCRIPT_QUANTIFIER = /([*+?])|\{(\d+)\}|\{(\d+),(\d*)\}/y;
const FLAGS = /\(\?([aimsuxLRU]*)(?:-([imsuxRU]+))?([:)])/y;
const NAMED_REFERENCE = /\\k<([^>]+)>|\(\?P=([^)]+)\)/y;

export const atStart: PositionTest = (_text, at) => at === 0;
const atEnd: PositionTest = (text, at) => at === text.length;
const atLineStart: PositionTest = (text, at) => at === 0 || text[at - 1] === '\n';
const atLineEnd: PositionTest = (text, at) => at === text.length || text[at] === '\n' || text.startsWith('\r\n', at);

const anchor = (test: PositionTest): Expression => ({ kind: 'anchor', test });

class Parser {
  readonly #scanner: Scanner;
  readonly #baseDialect: Dialect;
  readonly #groupsByName = new Map<string, number[]>();
  /** The groups that each backreference names. A name's list is filled as its groups are read. */
  readonly #references: number[][] = [];
  #groupCount = 0;
  /** The letters of the inline flags that are on. */
  #flags = '';

  constructor(source: string, dialect: Dialect) {
    this.#scanner = new Scanner(source);
    this.#baseDialect = dialect;
  }

  parse(): ParsedPattern {
    const root = this.#choice();
    this.#scanner.expect(/$/y);
    if (!this.#references.every((groups) => groups.some((group) => group <= this.#groupCount))) this.#scanner.fail();
    return { root, groupCount: this.#groupCount, hasBackreference: this.#references.length > 0 };
  }

  get #dialect(): Dialect {
    return this.#flags.includes('a') ? { ...this.#baseDialect, isUnicode: false } : this.#baseDialect;
  }

  #choice(): Expression {
    const options = [this.#sequence()];
    while (this.#scanner.take(/\|/y)) options.push(this.#sequence());
    return options.length === 1 ? (options[0] as Expression) : { kind: 'choice', options };
  }

  #skipComments(): void {
    const comment = this.#flags.includes('x') ? /\(\?#[^)]*\)|\s+|#.*/y : /\(\?#[^)]*\)/y;
    while (this.#scanner.take(comment));
  }

  #sequence(): Expression {
    const items: Expression[] = [];
    for (this.#skipComments(); !this.#scanner.sees(/[|)]|$/y); this.#skipComments()) {
      // Between `\Q` and `\E` every character stands for itself, and a quantifier takes only the last.
      const quoted = this.#scanner.take(/\\Q(.+?)(?:\\E|$)/sy)?.[1] ?? '';
      const letters = Array.from(quoted, (letter) => this.#character(letter.codePointAt(0) as number));
      const groupsBefore = this.#groupCount;
      const atom = letters.pop() ?? this.#atom();
      this.#skipComments();
      items.push(...letters, this.#quantified(atom, groupsBefore));
    }
    return items.length === 1 ? (items[0] as Expression) : { kind: 'sequence', items };
  }

  #takeQuantifier(): RegExpExecArray | null {
    return this.#scanner.take(this.#baseDialect.isUnicode ? QUANTIFIER : JAVASCRIPT_QUANTIFIER);
  }

  #quantified(body: Expression, groupsBefore: number): Expression {
    const quantifier = this.#takeQuantifier();
    if (!quantifier) return body;
    const [, sign, exactly, least, most] = quantifier;
    const min = sign ? Number(sign === '+') : Number(exactly ?? least);
    const max = sign === '?' ? 1 : Number(exactly ?? (most || Number.POSITIVE_INFINITY));
    if (min > max) this.#scanner.fail();
    const mode = this.#scanner.take(/[?+]/y)?.[0];
    const groups = Array.from({ length: this.#groupCount - groupsBefore }, (_, index) => groupsBefore + index + 1);
    const repeat: Expression = { kind: 'repeat', body, min, max, isLazy: mode === '?', groups };
    return mode === '+' ? { kind: 'atomic', body: repeat } : repeat;
  }

  #character(member: number | string): Expression {
    return { kind: 'character', test: testFor(member, this.#flags.includes('i')) };
  }

  #atom(): Expression {
    const scanner = this.#scanner;
    if (this.#takeQuantifier()) scanner.fail();
    const special = this.#anchor() ?? this.#backreference() ?? this.#group();
    if (special) return special;
    if (scanner.take(/\[/y)) return this.#character(readClass(scanner, this.#dialect));
    if (!scanner.take(/\./y)) return this.#character(readCharacter(scanner, this.#dialect));
    if (this.#flags.includes('s')) return this.#character('[^]');
    return this.#character(this.#baseDialect.isUnicode ? '[^\\n]' : '.');
  }

  #anchor(): Expression | undefined {
    const [token, side] = this.#scanner.take(/[$^]|\\b\{(start|end)\}|\\[AZzbB]/y) ?? [];
    if (!token) return undefined;
    const isMultiline = this.#flags.includes('m');
    if (token === '^' || token === '\\A') return anchor(token === '^' && isMultiline ? atLineStart : atStart);
    if (!/b/i.test(token)) return anchor(token === '$' && isMultiline ? atLineEnd : atEnd);
    const isWord = testFor(wordClass(this.#dialect));
    return anchor((text, at) => {
      const before = at > 0 && isWord(codePointBefore(text, at));
      const after = at < text.length && isWord(text.codePointAt(at) as number);
      return token === '\\B' ? before === after : before !== after && (!side || after === (side === 'start'));
    });
  }

  #groupsNamed(name: string): number[] {
    const groups = this.#groupsByName.get(name) ?? [];
    this.#groupsByName.set(name, groups);
    return groups;
  }

  #backreference(): Expression | undefined {
    const name = this.#scanner.take(NAMED_REFERENCE)?.slice(1).find(Boolean);
    // Three octal digits are a character's code.
    const number = name ? undefined : this.#scanner.take(/\\(?![1-3][0-7]{2})([1-9]\d*)/y)?.[1];
    if (!name && !number) return undefined;
    const groups = name ? this.#groupsNamed(name) : [Number(number)];
    this.#references.push(groups);
    return { kind: 'backreference', groups, ignoresCase: this.#flags.includes('i') };
  }

  /** Reads up to a group's closing parenthesis. Flags that are set inside it end there. */
  #body(outerFlags = this.#flags): Expression {
    const body = this.#choice();
    this.#scanner.expect(/\)/y);
    this.#flags = outerFlags;
    return body;
  }

  #group(): Expression | undefined {
    const scanner = this.#scanner;
    const flags = scanner.take(FLAGS);
    if (flags) {
      const [, on, off = '', end] = flags;
      const outerFlags = this.#flags;
      // Rust's `(?-u)` is Python's `(?a)`.
      const letters = new Set(outerFlags + on + (off.includes('u') ? 'a' : ''));
      this.#flags = [...letters].filter((letter) => !off.includes(letter)).join('');
      return end === ':' ? this.#body(outerFlags) : { kind: 'sequence', items: [] };
    }
    const look = scanner.take(/\(\?(<?)([=!])/y);
    if (look) return { kind: 'lookaround', isBehind: look[1] === '<', isNegated: look[2] === '!', body: this.#body() };
    if (scanner.take(/\(\?>/y)) return { kind: 'atomic', body: this.#body() };
    const capture = scanner.take(/\((?:\?P?<([^>]+)>)?/y);
    if (!capture) return undefined;
    const index = ++this.#groupCount;
    if (capture[1]) this.#groupsNamed(capture[1]).push(index);
    return { kind: 'group', index, body: this.#body() };
  }
}

/** Returns undefined if the text is not a pattern in this dialect. */
export function parsePattern(source: string, dialect: Dialect): ParsedPattern | undefined {
  try {
    return new Parser(source, dialect).parse();
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}

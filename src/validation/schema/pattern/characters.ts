// Reads the parts of a pattern that match one character: letters, escapes and classes. Each is rewritten as the source
// of a JavaScript expression for one code point, which JavaScript's engine then tests in constant time.
import { LRUCache } from 'lru-cache';
import type { CharacterTest, Dialect, Scanner } from './syntax.ts';

/** A code point, or the source of an expression that matches one of several. */
type Member = number | string;

const ASCII_CLASSES: Record<string, string> = { w: '\\w', d: '\\d', s: '\\s', h: '[\\t\\p{Zs}]' };
const UNICODE_CLASSES: Record<string, string> = {
  ...ASCII_CLASSES,
  w: '[\\p{Alphabetic}\\p{M}\\p{N}\\p{Pc}\\p{Join_Control}]',
  d: '\\p{Nd}',
  s: '[\\s\\x85]',
};
const POSIX_CLASSES: Record<string, string> = {
  alnum: '[0-9A-Za-z]',
  alpha: '[A-Za-z]',
  ascii: '[\\0-\\x7f]',
  blank: '[\\t ]',
  cntrl: '[\\0-\\x1f\\x7f]',
  digit: '\\d',
  graph: '[!-~]',
  lower: '[a-z]',
  print: '[ -~]',
  punct: '[!-/:-@[-`{-~]',
  space: '[\\t-\\r ]',
  upper: '[A-Z]',
  word: '\\w',
  xdigit: '[0-9A-Fa-f]',
};
const POSIX_CLASS = new RegExp(`\\[:(\\^?)(${Object.keys(POSIX_CLASSES).join('|')}):\\]`, 'y');
const CONTROLS: Record<string, number> = { a: 7, b: 8, t: 9, n: 10, v: 11, f: 12, r: 13, e: 27 };
const HEX_ESCAPE = /[xuU]\{([\da-fA-F]+)\}|x([\da-fA-F]{2})|u([\da-fA-F]{4})|U([\da-fA-F]{8})/y;
const SURROGATE_PAIR = /u([dD][89abAB][\da-fA-F]{2})\\u([dD][c-fC-F][\da-fA-F]{2})/y;
const SET_OPERATOR = /(?:&&|~~|--(?=[[\\]))(?!\])/y;

const not = (source: string) => `(?:(?!${source})[^])`;

export const sourceOf = (member: Member): string =>
  typeof member === 'number' ? `\\u{${member.toString(16)}}` : member;

export const wordClass = ({ isUnicode }: Dialect): string => (isUnicode ? UNICODE_CLASSES : ASCII_CLASSES).w as string;

export function isJavaScript(source: string): boolean {
  try {
    new RegExp(source, 'u');
    return true;
  } catch {
    return false;
  }
}

const titleCase = (name: string) =>
  name.toLowerCase().replace(/(?:^|[ _-]+)(.)/g, (_, first: string, at) => (at ? '_' : '') + first.toUpperCase());

/** Other languages name a script without `Script=`, allow any case, and may put `Is` before a name. */
function propertyClass(written: string): string | undefined {
  const [name = '', key] = written.split(/\s*[=:]\s*/).reverse();
  const names = [name, titleCase(name), titleCase(name.replace(/^is/i, '')), name.toUpperCase()];
  return [written, ...names.flatMap((each) => [each, `${/^scx$|ext/i.test(key ?? '') ? 'scx' : 'sc'}=${each}`])]
    .map((each) => `\\p{${each}}`)
    .concat(Object.hasOwn(POSIX_CLASSES, name.toLowerCase()) ? (POSIX_CLASSES[name.toLowerCase()] as string) : [])
    .find(isJavaScript);
}

/** Reads what follows a backslash. */
function readEscape(scanner: Scanner, dialect: Dialect): Member {
  const property = scanner.take(/([pP])(?:\{(\^?)([\w =:!-]+)\}|([A-Za-z]))/y);
  if (property) {
    const [, letter, caret, name = property[4] as string] = property;
    const source = propertyClass(name.replace('!=', '=')) ?? scanner.fail();
    const negations = [letter === 'P', caret, name.includes('!=')].filter(Boolean).length;
    return negations % 2 ? not(source) : source;
  }
  const pair = scanner.take(SURROGATE_PAIR);
  if (pair)
    return String.fromCharCode(...pair.slice(1).map((hex) => Number.parseInt(hex, 16))).codePointAt(0) as number;
  const hex = scanner.take(HEX_ESCAPE)?.slice(1).find(Boolean);
  if (hex) return Number.parseInt(hex, 16);
  const octal = scanner.take(/[0-3][0-7]{0,2}|[4-7][0-7]?/y);
  if (octal) return Number.parseInt(octal[0], 8);
  const control = scanner.take(/c[A-Za-z]/y);
  if (control) return control[0].charCodeAt(1) % 32;

  const [letter] = scanner.expect(/./suy);
  const shorthand = (dialect.isUnicode ? UNICODE_CLASSES : ASCII_CLASSES)[letter.toLowerCase()];
  if (shorthand) return letter < 'a' ? not(shorthand) : shorthand;
  // An unknown letter has a meaning in some language, and to read it as itself would refuse good values.
  return CONTROLS[letter] ?? (/[A-Za-z]/.test(letter) ? scanner.fail() : (letter.codePointAt(0) as number));
}

/** Reads a character or an escape. */
export function readCharacter(scanner: Scanner, dialect: Dialect): Member {
  const [character] = scanner.expect(/./suy);
  return character === '\\' ? readEscape(scanner, dialect) : (character.codePointAt(0) as number);
}

function readMember(scanner: Scanner, dialect: Dialect): Member {
  const [, caret, name] = scanner.take(POSIX_CLASS) ?? [];
  if (name) return caret ? not(POSIX_CLASSES[name] as string) : (POSIX_CLASSES[name] as string);
  return dialect.hasNestedClasses && scanner.take(/\[/y)
    ? readClass(scanner, dialect)
    : readCharacter(scanner, dialect);
}

/** Reads members and ranges, up to the end of the class or an operator. */
function readUnion(scanner: Scanner, dialect: Dialect): string {
  let ranges = dialect.isUnicode && scanner.take(/\]/y) ? '\\]' : '';
  const classes = new Set<string>();
  const add = (member: Member) => {
    if (typeof member === 'number') ranges += sourceOf(member);
    else classes.add(member);
  };
  const seesOperator = () => dialect.hasNestedClasses && scanner.sees(SET_OPERATOR);
  while (!scanner.sees(/\]/y) && !seesOperator()) {
    const first = readMember(scanner, dialect);
    add(first);
    // Beside a class, as in `[\w-.]`, a dash is a member.
    if (typeof first !== 'number' || seesOperator() || !scanner.take(/-(?!\])/y)) continue;
    const last = readMember(scanner, dialect);
    ranges += typeof last === 'number' ? '-' : '\\-';
    add(last);
  }
  // The lookahead keeps the engine from trying a second member that matches the same character.
  return classes.size === 0 ? `[${ranges}]` : `(?:(?=${[`[${ranges}]`, ...classes].join('|')})[^])`;
}

/** Reads a class, from after its opening bracket. */
export function readClass(scanner: Scanner, dialect: Dialect): string {
  const isNegated = scanner.take(/\^/y);
  let source = readUnion(scanner, dialect);
  while (!scanner.take(/\]/y)) {
    const [operator] = scanner.expect(SET_OPERATOR);
    const other = readUnion(scanner, dialect);
    if (operator === '~~' && source.length > scanner.source.length * 100) scanner.fail();
    if (operator === '~~') source = `(?:(?!${other})${source}|(?!${source})${other})`;
    else source = `(?:(?${operator === '&&' ? '=' : '!'}${other})${source})`;
  }
  return isNegated ? not(source) : source;
}

const tests = new LRUCache<string, CharacterTest>({
  max: 2000,
  maxSize: 2 ** 20,
  sizeCalculation: (_test, key) => key.length,
});

/** Throws a SyntaxError if the member is not valid, as a range that runs backwards is not. */
export function testFor(member: Member, ignoresCase = false): CharacterTest {
  if (typeof member === 'number' && !ignoresCase) return (codePoint) => codePoint === member;
  const [source, flags] = [`^${sourceOf(member)}`, ignoresCase ? 'iu' : 'u'];
  const known = tests.get(flags + source);
  if (known) return known;
  const expression = new RegExp(source, flags);
  const matches = (codePoint: number) => expression.test(String.fromCodePoint(codePoint));
  // The answers for ASCII are remembered: 1 for a member and -1 for any other character.
  const ascii = new Int8Array(128);
  const test: CharacterTest = (codePoint) => {
    if (codePoint >= 128) return matches(codePoint);
    ascii[codePoint] ||= matches(codePoint) ? 1 : -1;
    return ascii[codePoint] === 1;
  };
  tests.set(flags + source, test);
  return test;
}

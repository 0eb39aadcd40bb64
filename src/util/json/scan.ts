// Validates JSON in UTF-8 bytes without decoding it, accepting exactly what JSON.parse accepts.
import { fail, JsonError } from './json-error.ts';
import { skipString } from './string-scan.ts';

/**
 * Larger than any buffer that is scanned, but still a small integer to V8, which compares those faster than Infinity.
 */
const NO_LIMIT = 2 ** 30 - 1;
const QUOTE = 0x22;
const COMMA = 0x2c;
const COLON = 0x3a;
const OPEN_OBJECT = 0x7b;
const OPEN_ARRAY = 0x5b;
/** In ASCII each closing bracket comes two after its opening one. */
const TO_CLOSER = 2;
/** A double holds any number of up to this many digits without loss. */
const SURE_DIGITS = 15;

const LITERALS = ['true', 'false', 'null'].map((word) => Buffer.from(word));

export function skipSpace(bytes: Buffer, start: number): number {
  let at = start;
  for (; at < bytes.length; at++) {
    const byte = bytes[at];
    if (byte !== 0x20 && byte !== 0x0a && byte !== 0x0d && byte !== 0x09) break;
  }
  return at;
}

function skipDigits(bytes: Buffer, start: number): number {
  let at = start;
  while (at < bytes.length && (bytes[at] as number) >= 0x30 && (bytes[at] as number) <= 0x39) at++;
  return at > start ? at : fail(bytes, at, 'a digit');
}

function skipNumber(bytes: Buffer, start: number): number {
  let at = bytes[start] === 0x2d ? start + 1 : start;
  at = bytes[at] === 0x30 ? at + 1 : skipDigits(bytes, at);
  if (bytes[at] === 0x2e) at = skipDigits(bytes, at + 1);
  if (bytes[at] !== 0x65 && bytes[at] !== 0x45) return at;
  return skipDigits(bytes, bytes[at + 1] === 0x2b || bytes[at + 1] === 0x2d ? at + 2 : at + 1);
}

function skipScalar(bytes: Buffer, start: number): number {
  const first = bytes[start] ?? 0;
  if (first === 0x2d || (first >= 0x30 && first <= 0x39)) return skipNumber(bytes, start);
  for (const literal of LITERALS) {
    let matched = 0;
    while (matched < literal.length && literal[matched] === bytes[start + matched]) matched++;
    if (matched === literal.length) return start + matched;
  }
  return fail(bytes, start, 'a value');
}

export interface Scan {
  /** Where the value ends. */
  end: number;
  /**
   * Four offsets for each direct member or item: the key's start and end, then the value's start and end. An item has
   * no key, so its first two offsets are both the start of its value.
   */
  children: number[];
  /** The numbers of keys and of values, counted at all depths. */
  keys: number;
  values: number;
  /** The start and end offsets of each number that is so long that a double may round it. */
  longNumbers: number[];
  /** One of `ScanOptions.known` was skipped, so the counts and `longNumbers` leave out its contents. */
  isPartial: boolean;
}

export interface ScanOptions {
  maxDepth?: number;
  maxValues?: number;
  /**
   * Arrays that are already known to be valid JSON. A direct member with the same bytes is skipped, and counts as one
   * value.
   */
  known?: readonly Buffer[];
}

function knownLength(bytes: Buffer, at: number, known: readonly Buffer[]): number {
  const isThere = (array: Buffer) =>
    at + array.length <= bytes.length && array.compare(bytes, at, at + array.length) === 0;
  return known.find(isThere)?.length ?? 0;
}

/** Scans the one value that begins at `start`. It does not recurse, so no depth of nesting can overflow the stack. */
export function scanValue(bytes: Buffer, start: number, options: ScanOptions = {}): Scan {
  const { maxDepth = NO_LIMIT, maxValues = NO_LIMIT, known } = options;
  const words = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const children: number[] = [];
  const parents: number[] = [];
  const longNumbers: number[] = [];
  let container = 0;
  let keys = 0;
  let values = 0;
  let isPartial = false;
  let at = start;
  for (;;) {
    const keyStart = at;
    let keyEnd = at;
    if (container === OPEN_OBJECT) {
      if (bytes[at] !== QUOTE) fail(bytes, at, 'a key in double quotes');
      keyEnd = skipString(bytes, words, at);
      at = skipSpace(bytes, keyEnd);
      if (bytes[at] !== COLON) fail(bytes, at, "':'");
      at = skipSpace(bytes, at + 1);
      keys++;
    }
    if (parents.length === 1) children.push(keyStart, keyEnd, at);

    if (++values > maxValues) throw new JsonError(`it has more than ${maxValues} values`, at, true);
    const first = bytes[at];
    const skipped = known && first === OPEN_ARRAY && parents.length === 1 ? knownLength(bytes, at, known) : 0;
    if (skipped > 0) {
      at += skipped;
      isPartial = true;
    } else if (first === QUOTE) at = skipString(bytes, words, at);
    else if (first === OPEN_OBJECT || first === OPEN_ARRAY) {
      if (parents.length >= maxDepth) throw new JsonError(`it is nested more than ${maxDepth} deep`, at, true);
      at = skipSpace(bytes, at + 1);
      if (bytes[at] !== first + TO_CLOSER) {
        parents.push(container);
        container = first;
        continue;
      }
      at++;
    } else {
      const end = skipScalar(bytes, at);
      if (end - at > SURE_DIGITS) longNumbers.push(at, end);
      at = end;
    }

    // A value has ended. Close the containers that end with it, until a comma shows that another value follows.
    for (;;) {
      if (parents.length === 0) return { end: at, children, keys, values, longNumbers, isPartial };
      if (parents.length === 1) children.push(at);
      at = skipSpace(bytes, at);
      if (bytes[at] === COMMA) break;
      if (bytes[at] !== container + TO_CLOSER) fail(bytes, at, container === OPEN_OBJECT ? "',' or '}'" : "',' or ']'");
      container = parents.pop() as number;
      at++;
    }
    at = skipSpace(bytes, at + 1);
  }
}

/** Reads a whole text, which must be exactly one value. */
export function scanText(bytes: Buffer, options?: ScanOptions): Scan & { start: number } {
  const start = skipSpace(bytes, 0);
  const { end, children, keys, values, longNumbers, isPartial } = scanValue(bytes, start, options);
  const rest = skipSpace(bytes, end);
  if (rest < bytes.length) throw new JsonError('more text follows the value', rest);
  return { start, end, children, keys, values, longNumbers, isPartial };
}

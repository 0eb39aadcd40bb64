// Validates JSON in UTF-8 bytes without decoding it, accepting exactly what JSON.parse accepts.
import { Chunks } from '../chunks.ts';
import { fail, JsonError } from './json-error.ts';
import { NO_LIMIT, ScanWindow } from './scan-window.ts';
import { skipString } from './string-scan.ts';
import { skipScalar, skipSpace } from './token-scan.ts';

export { skipSpace };

const QUOTE = 0x22;
const COMMA = 0x2c;
const COLON = 0x3a;
const OPEN_OBJECT = 0x7b;
const OPEN_ARRAY = 0x5b;
/** In ASCII each closing bracket comes two after its opening one. */
const TO_CLOSER = 2;
/** A double holds any number of up to this many digits without loss. */
const SURE_DIGITS = 15;

export interface Scan {
  /** Where the value starts and ends. */
  start: number;
  end: number;
  /**
   * Five numbers for each member or item down to `ScanOptions.levels`, in the order of the text: the key's start and
   * end, the value's start and end, and the place in this list after the value's own members. An item has no key, so its
   * first two offsets are both the start of its value.
   */
  outline: number[];
  /** The numbers of keys and of values, counted at all depths. */
  keys: number;
  values: number;
  /** The start and end offsets of each number that is so long that a double may round it. */
  longNumbers: number[];
}

export interface ScanOptions {
  maxDepth?: number;
  maxValues?: number;
  /** How many levels of members the outline lists. The default is the direct members alone. */
  levels?: number;
  /**
   * Arrays that are already known to be valid JSON. A direct member with the same bytes is skipped, and counts as one
   * value. The outline and `longNumbers` leave out its contents.
   */
  known?: readonly Buffer[];
}

const knownLength = (source: Chunks, at: number, known: readonly Buffer[]): number =>
  known.find((array) => source.hasAt(array, at))?.length ?? 0;

/** It does not recurse, so no depth of nesting can overflow the stack. */
function scanChunks(source: Chunks, start: number, options: ScanOptions): Scan {
  const { maxDepth = NO_LIMIT, maxValues = NO_LIMIT, levels = 1, known } = options;
  const window = new ScanWindow(source);
  const outline: number[] = [];
  /** Where the values that are being read stand in the outline, outermost first. */
  const open: number[] = [];
  const parents: number[] = [];
  const longNumbers: number[] = [];
  let container = 0;
  let keys = 0;
  let values = 0;
  let at = window.moveTo(start);
  for (;;) {
    const keyStart = window.offset + at;
    let keyEnd = keyStart;
    if (container === OPEN_OBJECT) {
      if (window.bytes[at] !== QUOTE) fail(window.bytes, at, 'a key in double quotes');
      at = skipString(window, at);
      keyEnd = window.offset + at;
      at = skipSpace(window.bytes, at);
      if (window.bytes[at] !== COLON) fail(window.bytes, at, "':'");
      at = skipSpace(window.bytes, at + 1);
      keys++;
    }
    if (at > window.limit) at = window.moveTo(at);
    const { bytes, offset } = window;
    if (parents.length > 0 && parents.length <= levels) {
      open.push(outline.length);
      outline.push(keyStart, keyEnd, offset + at, 0, 0);
    }

    if (++values > maxValues) throw new JsonError(`it has more than ${maxValues} values`, at, true);
    const first = bytes[at];
    const skipped = known && first === OPEN_ARRAY && parents.length === 1 ? knownLength(source, offset + at, known) : 0;
    if (skipped > 0) at += skipped;
    else if (first === QUOTE) at = skipString(window, at);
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
      if (end - at > SURE_DIGITS) longNumbers.push(offset + at, offset + end);
      at = end;
    }

    // A value has ended. Close the containers that end with it, until a comma shows that another value follows.
    for (;;) {
      const end = window.offset + at;
      if (parents.length === 0) return { start, end, outline, keys, values, longNumbers };
      if (parents.length <= levels) {
        const entry = open.pop() as number;
        outline[entry + 3] = end;
        outline[entry + 4] = outline.length;
      }
      if (at > window.limit) at = window.moveTo(at);
      at = skipSpace(window.bytes, at);
      if (window.bytes[at] === COMMA) break;
      if (window.bytes[at] !== container + TO_CLOSER)
        fail(window.bytes, at, container === OPEN_OBJECT ? "',' or '}'" : "',' or ']'");
      container = parents.pop() as number;
      at++;
    }
    at = skipSpace(window.bytes, at + 1);
  }
}

/** A scan may fail only because a window cut a token, so a failure counts when the text is in one piece. */
function joinedOnFailure(source: Chunks, scan: () => Scan): Scan {
  if (source.list.length > 1) {
    try {
      return scan();
    } catch {
      source.join();
    }
  }
  return scan();
}

/** Scans the one value that begins at `start`. */
export function scanValue(text: Chunks | Buffer, start: number): Scan {
  const source = Chunks.of(text);
  return joinedOnFailure(source, () => scanChunks(source, start, {}));
}

/** Reads a whole text, which must be exactly one value. */
export function scanText(text: Chunks | Buffer, options: ScanOptions = {}): Scan {
  const source = Chunks.of(text);
  return joinedOnFailure(source, () => {
    const scan = scanChunks(source, skipSpace(source.slice(0, source.chunkEnd(0)), 0), options);
    const rest = scan.end < source.length ? scan.end + skipSpace(source.slice(scan.end), 0) : scan.end;
    if (rest < source.length) throw new JsonError('more text follows the value', rest);
    return scan;
  });
}

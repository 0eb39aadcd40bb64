// Versions of JSON.parse and JSON.stringify that keep the digits of large numbers by using BigNumber. They add almost
// no cost for a value without such numbers.
import { randomUUID } from 'node:crypto';
import { BigNumber } from './big-number.ts';
import { scanText } from './scan.ts';
import { type Fields, isContainer } from './value.ts';

/** The text with each big number in quotes, or undefined if it has none. */
function quoteBigNumbers(bytes: Buffer, longNumbers: readonly number[]): string | undefined {
  let quoted = '';
  let at = 0;
  for (let index = 0; index < longNumbers.length; index += 2) {
    const [start, end] = [longNumbers[index] as number, longNumbers[index + 1] as number];
    const number = BigNumber.read(bytes.toString('latin1', start, end));
    if (!number) continue;
    quoted += `${bytes.toString('utf8', at, start)}"${number}"`;
    at = end;
  }
  return quoted ? quoted + bytes.toString('utf8', at) : undefined;
}

/**
 * Replaces the numbers that JSON.parse rounded in `parsed` with BigNumbers. It parses the text again with those numbers
 * in quotes, and looks for the places where the first result has a number and the second a string.
 */
export function restoreDigits(parsed: unknown, bytes: Buffer, longNumbers: readonly number[]): unknown {
  const quoted = quoteBigNumbers(bytes, longNumbers);
  if (!quoted) return parsed;
  const root = { value: parsed };
  const pending: [Fields, Fields][] = [[root, { value: JSON.parse(quoted) }]];
  for (const [rounded, written] of pending) {
    for (const key of Array.isArray(rounded) ? rounded.keys() : Object.keys(rounded)) {
      const [value, twin] = [rounded[key], written[key]];
      if (typeof value === 'number' && typeof twin === 'string') rounded[key] = BigNumber.read(twin);
      else if (isContainer(value) && twin) pending.push([value as Fields, twin as Fields]);
    }
  }
  return root.value;
}

/**
 * A number that a double rounds has at least 16 digits, and so 8 on one side of its point. Most texts then need no scan.
 * The digits are written out, because V8 searches for `\d{8}` several times more slowly.
 */
const MAY_BE_LONG = /\d\d\d\d\d\d\d\d/;

export function parseExact(text: string): unknown {
  const parsed = JSON.parse(text);
  if (!MAY_BE_LONG.test(text)) return parsed;
  const bytes = Buffer.from(text);
  return restoreDigits(parsed, bytes, scanText(bytes).longNumbers);
}

/** JSON.stringify writes a number that is large enough to have been rounded with many digits, or with an exponent. */
const mayBeRounded = (text: string) => (MAY_BE_LONG.test(text) && /\d{16}/.test(text)) || /\de\+/.test(text);

export function stringifyExact(value: unknown, indent?: number): string {
  const rounded = JSON.stringify(value, null, indent);
  if (!mayBeRounded(rounded)) return rounded;
  const mark = randomUUID();
  function markBig(this: Fields, key: string, member: unknown): unknown {
    return this[key] instanceof BigNumber ? mark + this[key] : member;
  }
  return JSON.stringify(value, markBig, indent).replace(new RegExp(`"${mark}([^"]+)"`, 'g'), '$1');
}

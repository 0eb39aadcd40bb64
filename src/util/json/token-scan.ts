// Steps over the white space, numbers and literals of JSON.
import { fail } from './json-error.ts';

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

export function skipScalar(bytes: Buffer, start: number): number {
  const first = bytes[start] ?? 0;
  if (first === 0x2d || (first >= 0x30 && first <= 0x39)) return skipNumber(bytes, start);
  for (const literal of LITERALS) {
    let matched = 0;
    while (matched < literal.length && literal[matched] === bytes[start + matched]) matched++;
    if (matched === literal.length) return start + matched;
  }
  return fail(bytes, start, 'a value');
}

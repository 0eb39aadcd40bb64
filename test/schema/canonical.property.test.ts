import { isDeepStrictEqual } from 'node:util';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isObject } from '../../src/util/json/value.ts';
import { canonical } from '../../src/validation/canonical.ts';

/** The same value with its keys reversed, its strings escaped and its integers given a fraction. */
function respell(value: unknown): string {
  if (Array.isArray(value)) return `[ ${value.map(respell).join(' , ')} ]`;
  if (isObject(value)) {
    const members = Object.entries(value).map(([key, member]) => `${respell(key)} :\n${respell(member)}`);
    return `{${members.reverse().join(',')}}`;
  }
  if (typeof value === 'string')
    return `"${value
      .split('')
      .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)
      .join('')}"`;
  return JSON.stringify(value).replace(/^-?\d+$/, '$&.00e0');
}

test('spelling never changes the key', () => {
  fc.assert(fc.property(fc.jsonValue(), (value) => canonical(respell(value)) === canonical(JSON.stringify(value))));
});

test('values share a key only if they are equal', () => {
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      fc.constantFrom(1, '1', 'n1e0', 's', '', 10, 0.1, null),
      fc.array(tie('value'), { maxLength: 1 }),
      fc.dictionary(fc.constantFrom('1', '__proto__'), tie('value'), { maxKeys: 1 }),
    ),
  }));
  const text = value.map((each) => JSON.stringify(each));
  fc.assert(
    fc.property(
      text,
      text,
      (a, b) => (canonical(a) === canonical(b)) === isDeepStrictEqual(JSON.parse(a), JSON.parse(b)),
    ),
  );
});

test('neighbouring integers of any size differ', () => {
  fc.assert(fc.property(fc.bigInt(), (n) => canonical(`[${n}]`) !== canonical(`[${n + 1n}]`)));
});

test('text that is not JSON, or is nested past the limit, is its own key', () => {
  for (const text of ['', 'plain 1.0', `${'['.repeat(100_000)}1.0${']'.repeat(100_000)}`])
    expect(canonical(text)).toBe(text);
});

test.each([
  ['0.1', '0.10000000000000000001'],
  ['1e400', '2e400'],
  ['"\ud800"', '"\ud801"'],
  ['[{"a":1,"a":2}]', '[{"a":2}]'],
])('%j and %j stay apart, although parsing or encoding would make them equal', (first, second) => {
  expect(canonical(first)).not.toBe(canonical(second));
});

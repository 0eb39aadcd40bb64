import fc from 'fast-check';
import { expect, test } from 'vitest';
import { within } from '../../src/validation/deadline.ts';
import { compilePattern } from '../../src/validation/schema/pattern.ts';
import { accepts } from './probe.ts';

const ATOMS = String.raw`a é 🙂 . \s \S \w \W \d \n \v \/ \. \x41 \u00a0 \u{1f642} \ud83d\ude42 \p{L} \cJ \0 [^] []
  [a-c] [^a] [\s] [^\s] [\S] [^\S\n] [\b] [[:a] [.$] [\-a] [a-] [\u2028-\u2029] [\w🙂]`.split(/\s+/);
const LETTERS = [...'aAbé🙂1_-./:[$ \n\r\v\b\0\u0085\u00a0\u180e\u2028\u3000\ufeff', '\ud83d'];

const { sequence } = fc.letrec<{ sequence: string; term: string }>((tie) => ({
  sequence: fc.array(tie('term'), { minLength: 1, maxLength: 3 }).map((terms) => terms.join('')),
  term: fc.oneof(
    { maxDepth: 2 },
    fc
      .tuple(fc.constantFrom(...ATOMS), fc.constantFrom('', '', '*', '+', '?', '{2}', '{0,2}?'))
      .map((parts) => parts.join('')),
    fc.constantFrom('^', '$', '\\b', '\\B'),
    fc
      .tuple(fc.constantFrom('(', '(?:', '(?='), tie('sequence'), tie('sequence'))
      .map(([open, a, b]) => `${open}${a}|${b})`),
  ),
}));
const texts = fc.array(fc.string({ unit: fc.constantFrom(...LETTERS), maxLength: 4 }), {
  minLength: 30,
  maxLength: 30,
});

test('a pattern that is searched in linear time means what it means in JavaScript', () => {
  fc.assert(
    fc.property(sequence, texts, (source, samples) => {
      // The repeated group is what sends it to RE2.
      const native = new RegExp(`^(?:${source})+$`, 'u');
      const pattern = compilePattern(native);
      const found = within(Number.POSITIVE_INFINITY, () => samples.map((text) => pattern.test(text)));
      expect(found).toEqual(samples.map((text) => native.test(text)));
    }),
  );
});

test.each([
  [String.raw`^\p{L}+\-\d$`, 'Åsa-1', 'p{L}-1'],
  [String.raw`^[\w-.\p{L}]+\@x$`, 'é-.@x', ',@x'],
  ['^{[a-z]+}$', '{id}', 'id'],
  [String.raw`^(\w)\1$`, 'aa', 'ab'],
])('%s is enforced as its author meant it', (pattern, good, bad) => {
  expect([accepts({ pattern }, good), accepts({ pattern }, bad)]).toEqual([true, false]);
});

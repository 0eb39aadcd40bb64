import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isJavaScript } from '../../src/validation/schema/pattern/characters.ts';
import { readPattern } from '../../src/validation/schema/pattern/pattern.ts';

const ATOMS = String.raw`a é 🙂 . \s \S \w \W \d \n \v \/ \. \x41 \u00a0 \u{1f642} \ud83d\ude42 \p{L} \cJ \0 [^] []
  [a-c] [^a] [\s] [^\s] [\S] [^\S\n] [\b] [[:a] [.$] [\-a] [a-] [\u2028-\u2029] [\w🙂] [+--]`.split(/\s+/);
const LETTERS = [...'aAbé🙂1_-,./:[$ \n\r\v\b\0\u0085\u00a0\u180e\u2028\u3000\ufeff', '\ud83d'];
const QUANTIFIERS = ['', '', '*', '+', '?', '{2}', '{1,3}', '{2,}', '{0,2}?', '*?', '+?'];

const joined = (...parts: fc.Arbitrary<string>[]) => fc.tuple(...parts).map((each) => each.join(''));
const oneOf = (...texts: string[]) => fc.constantFrom(...texts);

const patternsOf = (atoms: string[]) =>
  fc.letrec<{ sequence: string; term: string }>((tie) => ({
    sequence: fc.array(tie('term'), { minLength: 1, maxLength: 3 }).map((terms) => terms.join('')),
    term: fc.oneof(
      { maxDepth: 2 },
      joined(oneOf(...atoms), oneOf(...QUANTIFIERS)),
      oneOf('^', '$', '\\b'),
      joined(oneOf('(', '(?:'), tie('sequence'), oneOf('|', ''), tie('sequence'), oneOf(')'), oneOf(...QUANTIFIERS)),
      joined(oneOf('(?=', '(?!', '(?<=', '(?<!'), tie('sequence'), oneOf(')')),
    ),
  })).sequence;

const textsOf = (letters: string[], maxLength: number) =>
  fc.array(fc.string({ unit: oneOf(...letters), maxLength }), { minLength: 30, maxLength: 30 });

/** V8 also tries a match between the halves of a surrogate pair, which the standard rules out. */
function nativeTest(source: string): (text: string) => boolean {
  const native = new RegExp(`^[^]*?(?:${source})`, 'u');
  return (text) => native.test(text);
}

test.each([
  ['every kind of character', ATOMS, textsOf(LETTERS, 4)],
  ['heavy backtracking', ['a', 'b', '.', '[ab]'], textsOf([...'aab '], 6)],
  ['backreferences', ['a', 'b', '.', '(a|b)', '\\1', '\\2'], textsOf([...'aab'], 5)],
])('a pattern that is read to the letter means what it means in JavaScript: %s', (_name, atoms, texts) => {
  fc.assert(
    fc.property(patternsOf(atoms), oneOf('', '^'), texts, (inner, anchor, samples) => {
      const source = anchor ? `^(?:${inner})$` : inner;
      fc.pre(isJavaScript(source));
      const pattern = readPattern(source, true);
      expect(samples.map((text) => pattern?.test(text))).toEqual(samples.map(nativeTest(source)));
    }),
  );
});

test('any text is read as a pattern or refused, and never throws', () => {
  const pieces = [...'()[]{}?*+|^$\\-&~:<>=!#,aP1 ', '(?', '\\p', '\\x{', 'fffffff', '[:alpha:]', '(?x)', '\\Q', '\\E'];
  fc.assert(
    fc.property(fc.string({ unit: oneOf(...pieces), maxLength: 10 }), (source) => {
      const found = readPattern(source)?.test('a1 P');
      if (isJavaScript(source)) expect(found).toBeTypeOf('boolean');
    }),
  );
});

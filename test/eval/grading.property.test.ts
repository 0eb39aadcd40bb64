import fc from 'fast-check';
import { expect, test } from 'vitest';
import { inAnyOrder, type Matcher, readPattern } from '../../src/tooling/eval/pattern.ts';
import { Json } from '../../src/util/json/json.ts';
import { signTest } from '../../src/util/statistics.ts';

const matches = (pattern: string, value: string) =>
  readPattern(Json.read(pattern), '', (_, cause) => expect.fail(cause))(Json.read(value));

test.each([
  ['2', '2.0', true],
  ['2', '"2"', false],
  ['9007199254740993', '9007199254740992', false],
  ['"Zu\\u0308rich"', '"Zürich"', true],
  ['"Oslo"', '"oslo"', false],
  ['{"$like":"new york*"}', '" New  York, NY"', true],
  ['{"$like":"*"}', '1', false],
  ['{"a":1}', '{"b":2,"a":1}', true],
  ['{"a":null}', '{}', false],
  ['{"a":{"$optional":1}}', '{}', true],
  ['{"a":{"$optional":1}}', '{"a":2}', false],
  ['{"$oneOf":[1,[2]]}', '[2]', true],
  ['[1,2]', '[2,1]', false],
  ['[1]', '[1,2]', false],
  ['{"$unordered":[1,1,2]}', '[2,1,2]', false],
  ['{"$$gt":5}', '{"$gt":5}', true],
])('%s against %s is %s', (pattern, value, expected) => {
  expect(matches(pattern, value)).toBe(expected);
});

test('a value matches itself', () => {
  const texts = fc.json().filter((text) => !text.includes('"$'));
  fc.assert(fc.property(texts, (text) => matches(text, text)));
});

test('items match in any order exactly when some order fits', () => {
  const fits = ([first, ...rest]: number[][], left: number[]): boolean =>
    !first ||
    first.some(
      (item) =>
        left.includes(item) &&
        fits(
          rest,
          left.filter((other) => other !== item),
        ),
    );
  const items = [0, 1, 2, 3, 4];
  fc.assert(
    fc.property(fc.array(fc.subarray(items, { maxLength: 3 }), { minLength: 5, maxLength: 5 }), (accepted) => {
      const matchers = accepted.map(
        (some): Matcher =>
          (value) =>
            some.includes(value?.parse() as number),
      );
      expect(inAnyOrder(matchers)(Json.of(items))).toBe(fits(accepted, items));
    }),
  );
});

test('the sign test gives binomial tails, also for large counts', () => {
  expect(signTest(0, 0)).toBe(1);
  expect(signTest(9, 1)).toBeCloseTo(22 / 1024, 10);
  expect(signTest(950, 1050)).toBeCloseTo(0.0268, 3);
});

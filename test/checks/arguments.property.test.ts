import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isObject, tryParse } from '../../src/util/json/value.ts';
import { parseArguments } from '../../src/validation/checks/parse-arguments.ts';

const objects = fc
  .dictionary(fc.string(), fc.jsonValue({ stringUnit: 'grapheme' }))
  .map((value) => JSON.stringify(value));

test('an object is read as JSON.parse reads it', () => {
  fc.assert(
    fc.property(objects, (text) => {
      expect(parseArguments(text)).toEqual({ value: JSON.parse(text) });
    }),
  );
});

test('a key that is repeated deep inside any object is found', () => {
  fc.assert(
    fc.property(objects, fc.string(), (text, key) => {
      const twice = `{"a":[${text},{${JSON.stringify(key)}:${text},${JSON.stringify(key)}:0}]}`;
      expect(parseArguments(twice)).toMatchObject({
        code: 'malformed_arguments',
        message: expect.stringMatching(/^\/a\/1\/.* more than once/),
      });
    }),
  );
});

test('damaged text gets a short message on one line', () => {
  fc.assert(
    fc.property(objects, fc.nat(), fc.string({ unit: 'binary' }), (text, at, damage) => {
      const damaged = text.slice(0, 1 + (at % text.length)) + damage;
      fc.pre(!isObject(tryParse(damaged)));
      expect(parseArguments(damaged)).toMatchObject({
        code: 'malformed_arguments',
        message: expect.stringMatching(/^[^\n]{1,250}$/),
      });
    }),
  );
});

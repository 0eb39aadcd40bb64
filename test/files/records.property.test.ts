import fc from 'fast-check';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { readJsonRecords } from '../../src/util/files/json-records.ts';
import { readYamlRecords } from '../../src/util/files/yaml-records.ts';
import { InputError } from '../../src/util/input-error.ts';
import { childPointer } from '../../src/util/json/pointer.ts';

const plain = fc.jsonValue({ maxDepth: 3 }).map((value): unknown => JSON.parse(JSON.stringify(value)));

test('JSON records read back, each on its own line', () => {
  fc.assert(
    fc.property(fc.array(plain), fc.nat(2), (values, blanks) => {
      const records = readJsonRecords('a', values.map((value) => JSON.stringify(value)).join('\n'.repeat(blanks + 1)));
      expect(records.map(({ value }) => value)).toEqual(values);
      expect(records.map((record) => record.lineOf(''))).toEqual(values.map((_, index) => 1 + index * (blanks + 1)));
    }),
  );
});

test('the line of a pointer is the line that holds its key, in both formats', () => {
  fc.assert(
    fc.property(plain, plain, fc.stringMatching(/^k[a-z/~]{0,5}$/), (before, inside, key) => {
      const value = { before, list: [before, { [`MARK${key}`]: inside }] };
      for (const [read, text] of [
        [readJsonRecords, JSON.stringify(value, null, 2)],
        [readYamlRecords, stringify(value)],
      ] as const) {
        const line = read('a', text)[0]?.lineOf(childPointer('/list/1', `MARK${key}`));
        expect(line).toBe(text.split('\n').findIndex((each) => each.includes('MARK')) + 1);
      }
    }),
  );
});

test('any text is read or refused with its line', () => {
  const piece = fc.constantFrom(...'{}[]":,-&*!|>?#\n\n  a1', '<<: ', '---\n', ': ');
  fc.assert(
    fc.property(
      fc.array(piece, { maxLength: 20 }),
      fc.constantFrom(readJsonRecords, readYamlRecords),
      (pieces, read) => {
        try {
          for (const record of read('a', pieces.join(''))) record.json().parse();
        } catch (error) {
          expect(error).toBeInstanceOf(InputError);
          expect((error as Error).message).toMatch(/^a:[1-9]\d*: /);
        }
      },
    ),
  );
});

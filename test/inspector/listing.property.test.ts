import fc from 'fast-check';
import { expect, test } from 'vitest';
import { type ListingLine, listArguments } from '../../src/inspector/listing.ts';
import { childPointer } from '../../src/util/json/pointer.ts';

const textOf = (lines: ListingLine[]) => lines.map(({ before, value, after }) => before + value + after).join('\n');

function scalars(value: unknown, path = ''): [string, unknown][] {
  if (typeof value !== 'object' || value === null) return [[path, value]];
  return Object.entries(value).flatMap(([key, member]) => scalars(member, childPointer(path, key)));
}

test('a listing says what the text said, and marks exactly the value at the path', () => {
  fc.assert(
    fc.property(fc.jsonValue({ maxDepth: 2 }), fc.nat(), fc.nat(2), (value, choice, spaces) => {
      const text = JSON.stringify({ value, last: 0 }, null, spaces);
      const all = scalars(JSON.parse(text));
      const [path = '', scalar] = all[choice % all.length] ?? [];
      const lines = listArguments(text, [{ path, tone: 'bad', note: '' }], false);
      expect(JSON.parse(textOf(lines))).toEqual(JSON.parse(text));
      expect(lines.filter(({ tone }) => tone).map((line) => JSON.parse(line.value))).toEqual([scalar]);
    }),
  );
});

test('broken text is shown whole, with one mark', () => {
  fc.assert(
    fc.property(fc.string({ unit: 'binary' }), (tail) => {
      const text = `{"é🧮":${tail}\0`;
      const lines = listArguments(text, [], true);
      expect(textOf(lines)).toBe(text);
      expect(lines.filter(({ tone }) => tone)).toHaveLength(1);
    }),
  );
});

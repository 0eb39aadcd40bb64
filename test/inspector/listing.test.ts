import { expect, test } from 'vitest';
import { type ListingLine, listArguments, type Mark } from '../../src/inspector/listing.ts';

const bad = (path: string): Mark => ({ path, tone: 'bad', note: 'note' });

const drawn = (lines: ListingLine[]) =>
  lines.map(({ before, value, after, tone }) => before + (tone ? `«${value}»` : value) + after);

const list = (text: string, ...paths: string[]) => drawn(listArguments(text, paths.map(bad), false));

test('the value at a path is marked, and the rest keeps the text that the model wrote', () => {
  expect(list('{"id":12345678901234567890,"a/b":[{"p":1.50},{"p":"x, y"}]}', '/a~1b/1/p')).toEqual([
    '{',
    '  "id": 12345678901234567890,',
    '  "a/b": [',
    '    {"p": 1.50},',
    '    {',
    '      "p": «"x, y"»',
    '    }',
    '  ]',
    '}',
  ]);
});

test('a missing argument is shown where it belongs, also when the arguments are empty', () => {
  expect(list('', '/sku')).toEqual(['{', '  "sku": «(missing)»', '}']);
});

test('each value of a repeated key is marked', () => {
  expect(list('{"a":1,"a":2}', '/a')).toEqual(['{', '  "a": «1»,', '  "a": «2»', '}']);
});

test('a bad item is found in a long list, and what is far from it is left out', () => {
  const lines = list(JSON.stringify({ ids: Array.from({ length: 40_000 }, (_, index) => index) }), '/ids/25000');
  expect(lines.slice(-5)).toEqual(['    … 24970 more', '    «25000»,', '    … 14999 more', '  ]', '}']);
});

test('a bad value too deep to show marks what holds it', () => {
  const lines = list(`${'{"a":'.repeat(5000)}1${'}'.repeat(5000)}`, '/a'.repeat(5000));
  expect(lines.filter((line) => line.includes('«')).map((line) => line.trim())).toEqual(['"a": «{…}»']);
});

test.each([
  ['{"库存":True}', ['{"库存":«True»}']],
  ['{"a":\n1,}\nmore', ['{"a":', '1,«}»', 'more']],
  ['{"a":"cut', ['{"a":"cut«(ends here)»']],
  ['{"a":"x\ny"}', ['{"a":"x«\n»y"}']],
])('%j is marked where it stops being JSON', (text, lines) => {
  expect(drawn(listArguments(text, [], true))).toEqual(lines);
});

test('the free text of a custom tool is not called broken', () => {
  expect(list('select 1\nfrom t')).toEqual(['select 1', 'from t']);
});

import { symlinkSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { readRecords } from '../../src/util/files/read.ts';
import { fileWith, folderWith } from '../definitions/support.ts';

const VALUE = { name: 'é', list: [1, { 'a/b': true }] };
const JSON_TEXT = '{\n  "name": "é",\n  "list": [\n    1,\n    {"a/b":\n      true}\n  ]\n}\n';
const YAML_TEXT = '# note\nname: é\nlist:\n  - 1\n  - a/b:\n      true\n';

const SAVED: Record<string, (text: string) => string | Buffer> = {
  clean: (text) => text,
  'a BOM': (text) => `\ufeff${text}`,
  CRLF: (text) => text.replaceAll('\n', '\r\n'),
  'blank lines at the end': (text) => `${text}\n \n`,
  'UTF-16': (text) => Buffer.from(`\ufeff${text}`, 'utf16le'),
};

test.each(Object.entries(SAVED))('reads values and lines from a file with %s', async (_, save) => {
  for (const [name, text] of Object.entries({
    'a.json': JSON_TEXT,
    'a.YML': YAML_TEXT,
    json: JSON_TEXT,
    yaml: YAML_TEXT,
  })) {
    const records = await readRecords(fileWith(name, save(text)));
    expect(records.map(({ value }) => value)).toEqual([VALUE]);
    const pointers = ['/name', '/list', '/list/0', '/list/1/a~1b', '/list/1/absent/deeper', '/list/9'];
    expect(pointers.map((pointer) => records[0]?.lineOf(pointer))).toEqual([2, 3, 4, 5, 5, 3]);
  }
});

test.each([
  ['a.jsonl', '\n{"n":1}\n\n\n{"n":2}'],
  ['a.json', '\n{"n":\n1}\n\n{"n":2}'],
  ['a.yaml', '---\nn: 1\n---\n---\nn: 2\n'],
])('reads each record of %s', async (name, text) => {
  const records = await readRecords(fileWith(name, text));
  expect(records.map((record) => [record.value, record.lineOf('/n')])).toEqual([
    [{ n: 1 }, 2],
    [{ n: 2 }, 5],
  ]);
});

test.each([
  ['a.json', '{"n":12345678901234567890,"n":1.50}', '{"n":12345678901234567890,"n":1.50}'],
  ['a.yaml', 'n: &n 12345678901234567890\n7: [*n, 0x10]', '{"7":[12345678901234567890,16],"n":12345678901234567890}'],
])('keeps what %s wrote', async (name, text, exact) => {
  expect((await readRecords(fileWith(name, text)))[0]?.json().text).toBe(exact);
});

test.each([
  ['a.json', '{\n  "a": 1,\n}', 'a.json:3: not valid JSON at column 1: expected a key in double quotes'],
  ['a.json', '[\n[1],\n[2 3]]', "a.json:3: not valid JSON at column 4: expected ',' or ']'"],
  ['a.json', '{\n"a": [1\n\n', "a.json:2: not valid JSON at column 8: it ends where ',' or ']' should follow"],
  ['a.jsonl', '{"a":1}\n{"a":\n{"a":3}\n{"a":4}', 'a.jsonl:2: not valid JSON at column 6: it ends where a value'],
  ['a.yaml', 'a: 1\na: 2', 'a.yaml:2: not valid YAML: the key a is repeated'],
  ['a.yaml', 'a:\n\tb: 1', 'a.yaml:2: not valid YAML: Tabs'],
  ['a.yaml', 'a: 1\nb: !env KEY', 'a.yaml:2: not valid YAML: Unresolved tag'],
  ['a.yaml', 'a: 1\nb: [*_read]', 'a.yaml:2: not valid YAML: the alias *_read names no anchor'],
  ['a.yaml', 'a: &a\n  b: *a', 'a.yaml:2: not valid YAML: the alias *a contains itself'],
  ['a.yaml', Buffer.from('a: 1\nb: é', 'latin1'), 'a.yaml:2: not valid UTF-8'],
])('names the line and cause in a broken %s (%#)', async (name, text, message) => {
  await expect(readRecords(fileWith(name, text))).rejects.toMatchObject({
    name: 'InputError',
    message: expect.stringContaining(message),
  });
});

test('reads a folder at any depth and through links, without hidden or other files', async () => {
  const folder = folderWith({ 'b.json': 1, 'a/c.yaml': '2', '..data/d.json': 3, 'README.md': '{' });
  symlinkSync(join(folder, '..data/d.json'), join(folder, 'd.json'));
  const records = await readRecords(folder);
  expect(records.map(({ file }) => relative(folder, file))).toEqual([join('a', 'c.yaml'), 'b.json', 'd.json']);
});

test('names a path that has nothing to read', async () => {
  await expect(readRecords('gone.json')).rejects.toThrow('cannot read gone.json: no such file or directory');
  await expect(readRecords(folderWith())).rejects.toThrow('holds no .json, .jsonl or .yaml file');
});

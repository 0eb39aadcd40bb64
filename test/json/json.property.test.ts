import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Json, writeJson } from '../../src/util/json/json.ts';
import { tryParse } from '../../src/util/json/value.ts';

const text = fc
  .tuple(fc.jsonValue({ stringUnit: 'binary' }), fc.constantFrom('', ' ', '\t', '\r\n'))
  .map(([value, indent]) => JSON.stringify(value, null, indent));

const TOKENS = [
  ...'{}[]:,"\\ \n\t\u0001\u001f!#]-+.eE01u/é東\u007f',
  'true',
  'false',
  'null',
  '"a"',
  '\\u003c',
  'word',
];
const soup = fc.array(fc.constantFrom(...TOKENS), { maxLength: 12 }).map((tokens) => tokens.join(''));
const damaged = fc
  .tuple(text, fc.nat(), fc.nat(2), soup)
  .map(([whole, at, cut, added]) => whole.slice(0, at % whole.length) + added + whole.slice((at % whole.length) + cut));

function rebuild(json: Json): unknown {
  if (json.kind === 'array') return json.items().map(rebuild);
  if (json.kind !== 'object') return JSON.parse(json.text);
  return Object.fromEntries(json.members().map(({ key, value }) => [key, rebuild(value)]));
}

function agrees(candidate: string, known?: Buffer[]): void {
  const bytes = Buffer.from(candidate);
  const json = Json.tryRead(bytes, { known });
  expect(json && rebuild(json)).toEqual(tryParse(bytes.toString()));
}

describe('the byte scan', () => {
  test('accepts what JSON.parse accepts and finds the same values', () => {
    fc.assert(fc.property(fc.oneof(text, damaged, soup), (candidate) => agrees(candidate)));
  });

  // A `!` ends the quick skip over unbroken text, so it comes both close to the byte and far from it.
  test.each([`#]!${'a'.repeat(19)}`, `#]${'a'.repeat(40)}!`])(
    'judges every byte alike at every place before %s',
    (after) => {
      for (let byte = 0; byte < 256; byte++) {
        for (let before = 0; before < 100; before++) {
          const bytes = Buffer.concat([
            Buffer.from(`"${'a'.repeat(before)}`),
            Buffer.of(byte),
            Buffer.from(`${after}"`),
          ]);
          expect(Json.tryRead(bytes) !== undefined).toBe(tryParse(bytes.toString()) !== undefined);
        }
      }
    },
  );

  test('agrees on long strings full of escapes', () => {
    const piece = fc.constantFrom('a', 'word ', 'iVBORw0KGgo+/'.repeat(4), 'é', '\\\\', '\\"', '\\n', '\\u00e9', '\\/');
    const flaw = fc.constantFrom('', '', '\\', '"', '\n', '\\x', '\\u12', '","');
    const run = fc.array(piece, { maxLength: 40, size: 'max' }).map((pieces) => pieces.join(''));
    fc.assert(fc.property(run, flaw, run, (before, middle, after) => agrees(`["${before}${middle}${after}"]`)));
  });

  test('stepping over known arrays changes nothing', () => {
    const array = text.map((item) => `[${item}]`);
    fc.assert(
      fc.property(array, array, fc.oneof(fc.constant(''), soup), fc.nat(2), (known, other, junk, cut) => {
        const shown = known.slice(0, known.length - cut) + junk;
        agrees(`{"a":${other},"b":${shown},"c":[${known}]}`, [Buffer.from(known)]);
        agrees(`[${shown}`, [Buffer.from(known)]);
      }),
    );
  });

  test('a known array keeps its big numbers', () => {
    const known = [Buffer.from('[9007199254740993]')];
    expect(writeJson(Json.read(`{"a":${known[0]}}`, { known }).parse())).toBe('{"a":[9007199254740993]}');
  });

  test('says where and why a text is not JSON', () => {
    expect(() => Json.read('{"a": 1,}')).toThrow(
      expect.objectContaining({ offset: 8, message: 'expected a key in double quotes' }),
    );
    expect(() => Json.read('{"a": "b')).toThrow('it ends where a closing quote should follow');
    expect(() => Json.read('[[[]]]', { maxDepth: 2 })).toThrow(expect.objectContaining({ pastLimit: true }));
  });

  test('reads escaped and repeated keys as JSON.parse does', () => {
    expect(Json.read('{"tools":1,"t\\u006fols":2}').get('tools')?.text).toBe('2');
  });

  test('peeking finds what JSON.parse finds', () => {
    const key = fc.constantFrom('role', '\\u0072ole', 'r\\u006fle', 'roles', 'r', '', '\\n', 'é');
    const members = fc.array(fc.tuple(key, text).map(([name, value]) => `"${name}" :${value}`));
    fc.assert(
      fc.property(members, fc.integer({ min: 1, max: 4 }), (list, levels) => {
        const object = `{${list.join(', ')}}`;
        const [item] = Json.read(`[${object},{"role":"the next"}]`, { levels }).items();
        expect(item?.peek('role') && rebuild(item.peek('role') as Json)).toEqual(JSON.parse(object).role);
      }),
    );
  });
});

describe('edits', () => {
  const json = Json.read('{"big": 9007199254740993, "list": [ 1.50 ], "a/b": {"c": null}}');

  test('keep the text of what they do not touch', () => {
    expect(json.with({ 'a/b': undefined, list: json.get('list')?.append(['x']), more: true }).text).toBe(
      '{"big": 9007199254740993,"list": [ 1.50 ,"x"],"more":true}',
    );
    expect(writeJson({ kept: json.get('big'), gone: undefined })).toBe('{"kept":9007199254740993}');
  });

  test('replace parts at any depth', () => {
    const edits = ['/a~1b/c', '/list/0'].map((pointer) => [json.at(pointer) as Json, 'é'] as const);
    expect(json.replace(edits).text).toBe('{"big": 9007199254740993, "list": [ "é" ], "a/b": {"c": "é"}}');
  });

  test('append to an empty list', () => {
    expect(Json.read('[ ]').append([1]).parse()).toEqual([1]);
  });
});

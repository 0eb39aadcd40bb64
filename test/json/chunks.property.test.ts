import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Chunks } from '../../src/util/chunks.ts';
import { Json } from '../../src/util/json/json.ts';
import { scanText } from '../../src/util/json/scan.ts';

function cutAt(bytes: Buffer, cuts: number[]): Chunks {
  const ends = [...new Set([...cuts.map((cut) => cut % bytes.length), bytes.length])].sort((a, b) => a - b);
  const pieces = ends.map((end, index) => bytes.subarray(ends[index - 1] ?? 0, end));
  return new Chunks(pieces.filter(({ length }) => length > 0));
}

const cuts = fc.array(fc.nat(), { maxLength: 8 });
const longString = fc
  .array(fc.constantFrom('word ', 'é東', '\\\\', '\\"', '\\n', '\\u00e9', 'x'.repeat(70)), { size: 'large' })
  .map((pieces) => `"${pieces.join('')}"`);
const ordinary = fc.oneof(fc.json({ maxDepth: 3 }), longString, fc.constant('12345678901234567890'));
/** These are longer than the scanner's margin, or are not JSON. */
const awkward = fc.constantFrom('1'.repeat(700), `${' '.repeat(700)}1`, `[${' '.repeat(700)}]`, '"\\u12"', '1 2', '"');
const documentOf = (value: fc.Arbitrary<string>) =>
  fc
    .array(fc.tuple(longString, value), { minLength: 1, maxLength: 12 })
    .map((members) => Buffer.from(` {"list": [${members.map(([key, each]) => `{${key}: ${each}}`).join(',\n')}]} `));

function outcome(text: Chunks | Buffer, known?: Buffer[]): unknown {
  try {
    return scanText(text, { levels: 3, known });
  } catch (error) {
    return { ...(error as Error), message: (error as Error).message };
  }
}

function rebuild(json: Json): unknown {
  if (json.kind === 'array') return json.items().map(rebuild);
  if (json.kind !== 'object') return JSON.parse(json.text);
  return Object.fromEntries(json.members().map(({ key, value }) => [key, rebuild(value)]));
}

test('a scan gives the same result or error wherever the text is cut', () => {
  fc.assert(
    fc.property(documentOf(fc.oneof(ordinary, ordinary, ordinary, awkward)), cuts, (bytes, at) => {
      expect(outcome(cutAt(bytes, at))).toEqual(outcome(bytes));
    }),
  );
});

test('an ordinary text is read and edited without being joined', () => {
  fc.assert(
    fc.property(documentOf(ordinary), cuts, fc.integer({ min: 1, max: 5 }), (bytes, at, levels) => {
      const chunks = cutAt(bytes, at);
      const { list } = chunks;
      const json = Json.read(chunks, { levels });
      const parsed = JSON.parse(`${bytes}`);
      expect(rebuild(json)).toEqual(parsed);
      const edited = json.with({ list: json.get('list')?.append([1]), added: true });
      expect(JSON.parse(edited.text)).toEqual({ list: [...parsed.list, 1], added: true });
      expect(chunks.list).toBe(list);
    }),
  );
});

test('a known array is stepped over across chunks', () => {
  fc.assert(
    fc.property(documentOf(ordinary), cuts, (bytes, at) => {
      const known = [bytes.subarray(bytes.indexOf('['), -2)];
      expect(outcome(cutAt(bytes, at), known)).toMatchObject({ values: 2, end: bytes.length - 1 });
    }),
  );
});

test('ranges and searches agree with those of one buffer', () => {
  const text = fc.string({ unit: fc.constantFrom('a', 'b', 'é'), minLength: 1, maxLength: 30 });
  fc.assert(
    fc.property(text, text, cuts, fc.nat(30), fc.nat(30), (whole, other, at, from, length) => {
      const bytes = Buffer.from(whole);
      const chunks = cutAt(bytes, at);
      const start = from % bytes.length;
      const wanted = other.slice(0, 4);
      expect(chunks.byteAt(start)).toBe(bytes[start]);
      expect(chunks.slice(start, start + length)).toEqual(bytes.subarray(start, start + length));
      expect(chunks.toString(start, start + length)).toBe(bytes.toString('utf8', start, start + length));
      expect(chunks.includes(wanted)).toBe(whole.includes(wanted));
      expect(chunks.hasAt(Buffer.from(wanted), start)).toBe(bytes.indexOf(wanted, start) === start);
    }),
  );
});

test('long pieces are kept without a copy, and short ones are joined', () => {
  const long = Buffer.alloc(65_536, 'a');
  const { list } = Chunks.collect([...Array.from({ length: 20_000 }, () => Buffer.from('b')), long]);
  expect(list.map(({ length }) => length)).toEqual([16_384, 3616, 65_536]);
  expect(list[2]).toBe(long);
});

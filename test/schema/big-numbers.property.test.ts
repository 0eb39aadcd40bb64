import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readYamlRecords } from '../../src/util/files/yaml-records.ts';
import { parseExact, stringifyExact } from '../../src/util/json/exact.ts';
import { Json, writeJson } from '../../src/util/json/json.ts';
import { parseArguments } from '../../src/validation/checks/parse-arguments.ts';
import { lintTool } from '../../src/validation/lint/lint-tool.ts';
import { accepts, violations } from './probe.ts';

const read = (text: string) => Json.read(text).parse();
const argument = (text: string) => (parseArguments(`{"v":${text}}`) as { value: Record<string, unknown> }).value.v;
const passes = (schema: string, value: string) => accepts(read(schema), argument(value));

const big = fc.oneof(
  fc.bigInt(-(2n ** 70n), 2n ** 70n),
  fc.constantFrom(2n ** 53n, 2n ** 63n, -(2n ** 63n), 2n ** 64n, 10n ** 15n, 10n ** 22n),
);
const neighbours = fc.tuple(big, fc.bigInt(-2n, 2n), fc.bigInt(-2n, 2n)).map(([n, a, b]) => [n + a, n + b] as const);
const spellings = fc.constantFrom('', '.0', 'e0', '.00E+0');

test('every keyword sees integers of any size as they were written', () => {
  fc.assert(
    fc.property(neighbours, spellings, ([limit, n], ending) => {
      const value = `${n}${ending}`;
      expect({
        minimum: passes(`{"minimum":${limit}}`, value),
        maximum: passes(`{"allOf":[{"maximum":${limit}}]}`, value),
        above: passes(`{"exclusiveMinimum":${limit}}`, value),
        below: passes(`{"maximum":${limit},"exclusiveMaximum":true}`, value),
        const: passes(`{"anyOf":[{"type":"null"},{"const":${limit}}]}`, value),
        enum: passes(`{"not":{"enum":[[${limit}]]}}`, `[${value}]`),
        unique: passes('{"uniqueItems":true}', `[{"id":${limit}},{"id":${value}}]`),
        multiple: passes('{"type":"integer","multipleOf":3}', value),
        whole: passes('{"type":"integer"}', `${n + (n < 0n ? -(10n ** 15n) : 10n ** 15n)}.5`),
      }).toEqual({
        minimum: n >= limit,
        maximum: n <= limit,
        above: n > limit,
        below: n < limit,
        const: n === limit,
        enum: n !== limit,
        unique: n !== limit,
        multiple: n % 3n === 0n,
        whole: false,
      });
    }),
  );
});

test('digits survive reading and writing, wherever they stand', () => {
  fc.assert(
    fc.property(fc.bigInt(-(2n ** 69n), 2n ** 69n), fc.json(), (n, other) => {
      const text = `{"__proto__":${n},"é":[${JSON.stringify(JSON.parse(other))},"${n}",${n}]}`;
      expect([writeJson(parseExact(text)), stringifyExact(parseExact(text))]).toEqual([text, text]);
      expect(JSON.stringify(parseExact(text))).toBe(JSON.stringify(JSON.parse(text)));
    }),
  );
});

test.each([
  ['{"format":"int32"}', '9223372036854775807', false],
  ['{"format":"int64"}', '9223372036854775807', true],
  ['{"type":"object"}', '9007199254740993', false],
  ['{"required":["a"],"additionalProperties":false,"maxLength":1}', '9007199254740993', true],
  ['{"type":"number","multipleOf":0.5}', '9007199254740993.5', true],
  ['{"maxLength":18446744073709551615,"minLength":2}', '"a"', false],
  // A writer that always prints 17 digits means the same double.
  ['{"minimum":0.10000000000000001}', '0.1', true],
])('%s on %s gives %s', (schema, value, verdict) => {
  expect(passes(schema, value)).toBe(verdict);
});

test('a message quotes every digit, also of a schema from a YAML file', () => {
  const [record] = readYamlRecords('a.yaml', 'maximum: 9223372036854775807');
  expect(violations(record?.value, argument('9223372036854775809'))).toMatchObject([
    { message: 'the arguments must be at most 9223372036854775807, got 9223372036854775809' },
  ]);
});

test('lint takes big numbers for numbers', () => {
  const id = '{"type":"integer","default":9007199254740993,"minimum":9007199254740993,"maximum":9007199254740992}';
  const schema = read(`{"type":"object","properties":{"id":${id}}}`);
  const errors = lintTool({ kind: 'function', name: 'find', schema }).filter(({ severity }) => severity === 'error');
  expect(errors.map(({ rule }) => rule)).toEqual(['empty_range']);
});

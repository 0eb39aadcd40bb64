import { describe, expect, test } from 'vitest';
import { argumentTypes, compileSchema } from '../../src/validation/schema/compile.ts';
import { normaliseType } from '../../src/validation/schema/types.ts';
import { walkSchema } from '../../src/validation/schema/walk.ts';
import { accepts, DEFAULTS, object } from './probe.ts';

type Row = [name: string, schema: unknown, good: unknown, bad: unknown];

const DRAFT_4 = 'http://json-schema.org/draft-04/schema#';
const DRAFT_7 = 'http://json-schema.org/draft-07/schema#';
const text = { type: 'string' };
const whole = { type: 'integer' };
const json = JSON.parse;

const menu = (anchor: object, reference: object) => ({
  $id: 'https://example.com/closed',
  ...anchor,
  $ref: 'open',
  unevaluatedProperties: false,
  $defs: { open: { $id: 'open', ...anchor, properties: { label: text, sub: reference } } },
});

test.each<Row>([
  ['a flag for exclusiveMaximum', { maximum: 5, exclusiveMaximum: true }, 4, 5],
  ['that flag turned off', { maximum: 5, exclusiveMaximum: false }, 5, 6],
  ['an old tuple', { items: [text], additionalItems: whole }, ['a', 1], ['a', 'b']],
  ['a new tuple under an old draft', { $schema: DRAFT_7, prefixItems: [text], items: false }, ['a'], ['a', 'b']],
  [
    'dependencies of both kinds',
    { dependencies: { a: ['b'], b: { required: ['c'] } } },
    { a: 1, b: 1, c: 1 },
    { b: 1 },
  ],
  ["draft 4's id", { $schema: DRAFT_4, items: { $ref: '#n' }, definitions: { n: { id: '#n', ...whole } } }, [1], ['a']],
  [
    'nothing beside $ref in draft 7',
    { $schema: DRAFT_7, $ref: '#/definitions/n', maximum: 0, definitions: { n: whole } },
    1,
    'a',
  ],
  ['what is beside $ref otherwise', { $ref: '#/$defs/n', maximum: 0, $defs: { n: whole } }, 0, 1],
  [
    "a $ref into OpenAPI's components",
    { $ref: '#/components/schemas/A%20B', components: { schemas: { 'A B': { type: 'INTEGER' } } } },
    1,
    'a',
  ],
  [
    "the root's definitions from under a nested $id",
    { items: { $id: 'Item', $ref: '#/$defs/n' }, $defs: { n: whole } },
    [1],
    ['a'],
  ],
  [
    '$dynamicRef',
    menu({ $dynamicAnchor: 'menu' }, { $dynamicRef: '#menu' }),
    { sub: { label: 'a' } },
    { sub: { lable: 'a' } },
  ],
  [
    '$recursiveRef',
    menu({ $recursiveAnchor: true }, { $recursiveRef: '#' }),
    { sub: { label: 'a' } },
    { sub: { lable: 'a' } },
  ],
  [
    'items that contains has evaluated',
    { allOf: [{ contains: text }], unevaluatedItems: whole },
    ['a', 1],
    ['a', true],
  ],
  [
    'properties that a lone if has evaluated',
    { if: object({ a: text }), unevaluatedProperties: false },
    { a: 'a' },
    { a: 1 },
  ],
  ['nullable beside $ref', { $ref: '#/$defs/n', nullable: true, $defs: { n: whole } }, null, 'a'],
  ["other languages' type names", { type: ['List', 'None'], items: { type: 'bool' } }, [true], [1]],
  ['$async', { $async: true, ...whole }, 1, 'a'],
  [
    'a property named __proto__',
    object(json('{"__proto__":{"type":"integer"}}'), { additionalProperties: false }),
    json('{"__proto__":1}'),
    json('{"__proto__":"a"}'),
  ],
  ['a dependency of __proto__', { dependencies: json('{"__proto__":["a"]}') }, {}, json('{"__proto__":1}')],
  ['a required name that objects inherit', { required: ['constructor'] }, { constructor: 1 }, {}],
  [
    'enum values with such names',
    { enum: [{ valueOf: 1, constructor: {} }] },
    { constructor: {}, valueOf: 1 },
    { valueOf: 2 },
  ],
  ['enum and const together', { enum: [1, 2], const: 2 }, 2, 1],
  [
    'unique items in any key order',
    { uniqueItems: true },
    [{ a: 1 }, { a: '1' }],
    [
      { a: 1, b: 2 },
      { b: 2, a: 1 },
    ],
  ],
  ['multipleOf in decimals', { multipleOf: 0.01 }, 1234567.89, 0.010000000001],
  ['a limit on a number too large for a double', { maximum: 5 }, 5, json('1e400')],
])('enforces %s', (_name, schema, good, bad) => {
  expect([accepts(schema, good), accepts(schema, bad)]).toEqual([true, false]);
  expect(compileSchema(schema, DEFAULTS).skipped).toEqual([]);
});

describe('an unusable keyword', () => {
  const gone = { $ref: '#/$defs/Gone' };
  test.each<[object, string]>([
    [gone, '/$ref'],
    [{ $ref: 'https://example.com/schema.json' }, '/$ref'],
    [{ $ref: '#/properties/a' }, '/$ref'],
    [{ $ref: 7 }, '/$ref'],
    [{ type: 'datetime' }, '/type'],
    [{ type: null }, '/type'],
    [{ pattern: '([a-z' }, '/pattern'],
    [{ pattern: '\\Gx' }, '/pattern'],
    [{ minLength: -1 }, '/minLength'],
    [{ multipleOf: 0 }, '/multipleOf'],
    [{ required: true }, '/required'],
    [{ enum: 'a' }, '/enum'],
    [{ anyOf: [] }, '/anyOf'],
    [{ items: 'string' }, '/items'],
    [{ properties: { b: 'string' } }, '/properties/b'],
  ])('%j is skipped and listed, and the rest is enforced', (broken, place) => {
    const schema = object({ a: { ...broken, maxLength: 3 } });
    expect([accepts(schema, { a: 'abc' }), accepts(schema, { a: 'abcd' })]).toEqual([true, false]);
    expect(compileSchema(schema, DEFAULTS).skipped.map(({ schemaPath }) => schemaPath)).toEqual([
      `/properties/a${place}`,
    ]);
  });

  test.each<[object, unknown]>([
    [{ not: gone }, 1],
    [{ oneOf: [gone, whole] }, 1],
    [{ if: gone, else: true, ...json('{"then":false}') }, 1],
    [{ contains: gone, maxContains: 1 }, [1, 2]],
    [{ ...gone, unevaluatedProperties: false }, { a: 1 }],
    [{ patternProperties: { '(': whole }, additionalProperties: false }, { a: 1 }],
  ])('in %j refuses no value that may be good', (schema, value) => {
    expect(accepts(schema, value)).toBe(true);
  });

  test.each([undefined, null, 'object', [], 7])('in place of the whole schema, %j, allows any arguments', (schema) => {
    expect(accepts(schema, { a: 1 })).toBe(true);
  });
});

test.each<[format: string, value: unknown, lenient: boolean, strict: boolean]>([
  ['date', '2024-02-29', true, true],
  ['date', '2023-02-29', false, false],
  ['date-time', '2024-05-01T08:00:00', true, false],
  ['time', '08:00:00', true, false],
  ['uri', 'https://example.com/Köln', true, false],
  ['uri', 'Köln:a', false, false],
  ['uri', 'https://example.com/?filter[status]=open&font=A|B', true, false],
  ['uri', 'example.com/page', false, false],
  ['uri-reference', '/search?tags[]=a', true, false],
  ['time', '14:30', true, false],
  ['time', '24:30', false, false],
  ['date', '2024-05-01T00:00:00Z', true, false],
  ['date', '2024-05-01T00:00:01Z', false, false],
  ['date-time', '2024-05-01 08:00+02:00', true, false],
  ['date-time', '2024-05-01', true, false],
  ['date-time', '2024-02-30T08:00', false, false],
  ['date-time', '2024', false, false],
  ['duration', '-P1W2DT0.5S', true, false],
  ['duration', '1 day, 2:30:00', true, false],
  ['duration', 'PT', false, false],
  ['email', 'zoë@bücher.example', true, false],
  ['email', 'zoë at example.com', false, false],
  ['uuid', '123e4567e89b12d3a456426614174000', true, false],
  ['ipv6', 'fe80::1%eth0', true, false],
  ['regex', '(?P<year>[0-9]{4})', true, false],
  ['url', 'http://localhost:8080', true, true],
  ['url', 'mailto:a@example.com', false, false],
  ['byte', 'YWJj\nZA==', true, true],
  ['byte', 'not base64!\n', false, false],
  ['int32', 2 ** 31, false, false],
  ['regex', '(', false, false],
  ['constructor', 'anything', true, true],
])('the format %s takes %j: leniently %s, strictly %s', (format, value, lenient, strict) => {
  const verdicts = (['lenient', 'strict', 'off'] as const).map((formats) => accepts({ format }, value, { formats }));
  expect(verdicts).toEqual([lenient, strict, true]);
});

test('with formats off, branches that differ only by format do not clash', () => {
  expect(accepts({ oneOf: [{ format: 'date' }, { format: 'time' }] }, '2024-01-01', { formats: 'off' })).toBe(true);
});

test('schemas that share an id or a shape keep their own meaning', () => {
  const tool = (max: number) => ({
    $id: 'urn:tool',
    $ref: '#/$defs/n',
    $defs: { n: { maximum: max, enum: [max, 9] } },
  });
  expect([accepts(tool(1), 1), accepts(tool(2), 1), accepts(tool(2), 2), accepts(tool(1), 2)]).toEqual([
    true,
    false,
    true,
    false,
  ]);
  expect(accepts({ $ref: 'urn:tool' }, 'anything')).toBe(true);
});

test('neither the schema nor the value is changed', () => {
  const schema = { type: 'OBJECT', properties: { a: { nullable: true, default: 1 }, b: { type: 'int' } } };
  const value = { b: '1' };
  const before = structuredClone([schema, value]);
  expect(accepts(schema, value)).toBe(false);
  expect([schema, value]).toEqual(before);
});

test('argumentTypes looks through references and unions', () => {
  const schema = {
    allOf: [{ $ref: '#/$defs/Base' }],
    anyOf: [object({ size: whole }), object({ size: { enum: ['s'] } }), object({ free: {} })],
    $defs: { Base: object({ id: { anyOf: [{ $ref: '#/$defs/Id' }, { type: 'null' }] } }), Id: { type: 'STRING' } },
  };
  const types = ['id', 'size', 'free', 'other'].map((name) => argumentTypes(schema, name));
  expect(types).toEqual([['string', 'null'], ['integer', 'string'], undefined, undefined]);
});

test('the walker visits schemas in order, and not data that looks like one', () => {
  const schema = object({ 'a/b': { items: [text] }, items: { enum: [{ items: {} }] } }, { $defs: { n: whole } });
  const paths = [...walkSchema(schema)].map(({ path }) => path);
  expect(paths).toEqual(['', '/properties/a~1b', '/properties/a~1b/items/0', '/properties/items', '/$defs/n']);
});

test('type names are read in any case', () => {
  expect(['Dict', 'FLOAT', 'any', 'text', 7].map(normaliseType)).toEqual([
    'object',
    'number',
    'any',
    undefined,
    undefined,
  ]);
});

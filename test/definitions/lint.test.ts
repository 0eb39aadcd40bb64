import { describe, expect, test } from 'vitest';
import { lintTool } from '../../src/validation/lint/lint-tool.ts';

const object = (properties: object, more: object = {}) => ({ type: 'object', properties, ...more });
const STRING = { type: 'string' };

const lint = (schema: unknown, strict = false) =>
  lintTool({ kind: 'function', name: 'a', description: 'A.', schema }, { strict }).filter(
    ({ rule }) => rule !== 'missing_description',
  );

/** A property with one mistake: its severity, rule, place within the property, and part of the fix. */
const MISTAKES: [unknown, string, string, string, string][] = [
  [object({ city: STRING }, { required: ['City'] }), 'error', 'required_not_property', '/required/0', 'write "city"'],
  [{ type: 'object', required: ['a'] }, 'error', 'required_not_property', '/required/0', 'add it to properties'],
  [{ default: 3 }, 'advice', 'property_without_type', '', '"type": "integer"'],
  [{ type: 'integer', enum: [1, '2'] }, 'error', 'enum_mismatch', '/enum/1', 'write 2'],
  [{ type: 'string', enum: ['a', null] }, 'error', 'enum_mismatch', '/enum/1', 'add "null" to type'],
  [{ type: 'string', const: 1 }, 'error', 'enum_mismatch', '/const', 'write "1"'],
  [{ type: 'string', enum: [] }, 'error', 'enum_mismatch', '/enum', 'list the values'],
  [{ type: 'boolean', default: 'true' }, 'error', 'default_mismatch', '/default', 'write true'],
  [{ anyOf: [STRING, { type: 'null' }], default: 1.5 }, 'error', 'default_mismatch', '/default', 'write "1.5"'],
  [{ type: 'string', default: null }, 'advice', 'default_mismatch', '/default', 'remove it'],
  [{ enum: ['a'], default: 'b' }, 'advice', 'default_mismatch', '/default', 'one of "a"'],
  [
    object({}, { additionalProperties: 'false' }),
    'error',
    'bad_additional_properties',
    '/additionalProperties',
    'without quotes',
  ],
  [
    object({ additionalProperties: false }),
    'error',
    'bad_additional_properties',
    '/properties/additionalProperties',
    'move it out',
  ],
  [{ type: ['array', 'null'] }, 'error', 'array_without_items', '', 'add "items"'],
  [{ $ref: '#/$defs/Gone' }, 'error', 'dangling_ref', '/$ref', 'under $defs'],
  [{ $ref: 'https://example.com/a.json' }, 'error', 'dangling_ref', '/$ref', 'under $defs'],
  [{ type: 'string', pattern: '[a-' }, 'error', 'broken_pattern', '/pattern', 'correct it'],
  [
    { type: 'object', patternProperties: { '(': STRING } },
    'error',
    'broken_pattern',
    '/patternProperties/(',
    'correct the key',
  ],
  [{ type: 'string', pattern: '^\\_$' }, 'advice', 'broken_pattern', '/pattern', 'needless backslashes'],
  [{ type: 'strng' }, 'error', 'unknown_type', '/type', 'write "string"'],
  [{ type: 'dict' }, 'advice', 'unknown_type', '/type', 'write "object"'],
  ['integer', 'error', 'bad_keyword', '', 'write {"type": "integer"}'],
  [object({ required: ['a'] }), 'error', 'bad_keyword', '/properties/required', 'move required out of properties'],
  [{ type: 'string', required: true }, 'error', 'bad_keyword', '/required', 'list the required names'],
  [{ type: 'number', minimum: '1' }, 'error', 'bad_keyword', '/minimum', 'write 1 without quotes'],
  [{ type: 'number', minimum: 5, maximum: 1 }, 'error', 'empty_range', '/minimum', 'swap'],
  [
    { type: 'number', minimum: 0, exclusiveMinimum: true },
    'advice',
    'old_keyword',
    '/exclusiveMinimum',
    'the limit itself',
  ],
  [{ type: 'string', max_length: 5 }, 'advice', 'unknown_keyword', '/max_length', 'write "maxLength"'],
  [object({}, { requried: [] }), 'advice', 'unknown_keyword', '/requried', 'write "required"'],
];

const PLACES: Record<string, (inner: object) => object> = {
  '': (inner) => inner,
  '/properties/list/items/anyOf/0': (inner) => object({ list: { type: 'array', items: { anyOf: [inner] } } }),
  '/$defs/Used': (inner) => object({ a: { $ref: '#/$defs/Used' } }, { $defs: { Used: inner } }),
  '/definitions/100%25 unused': (inner) => object({}, { definitions: { '100%25 unused': inner } }),
};

test.each(MISTAKES)('finds %j at any depth', (property, severity, rule, within, fix) => {
  for (const [place, wrap] of Object.entries(PLACES)) {
    const path = `${place}/properties/p~1q${within}`;
    expect(lint(wrap(object({ 'p/q': property })))).toEqual([
      { severity, rule, path, message: expect.stringContaining(`${path}: `), fix: expect.stringContaining(fix) },
    ]);
  }
});

test.each([
  ['no schema', undefined],
  ['properties named as keywords', object({ type: STRING, required: STRING, properties: STRING, items: STRING })],
  ['data that looks like a schema', object({ a: { type: 'object', default: { type: 'array' }, enumNames: [] } })],
  [
    'a type through a reference',
    object({ a: { $ref: '#/$defs/A', default: 1 } }, { $defs: { A: { type: 'number' } } }),
  ],
  ['recursion', object({ next: { $ref: '#' } })],
  ['nullable', object({ a: { type: 'string', nullable: true, enum: ['a', null], default: null } })],
  ['a tuple', object({ a: { type: 'array', prefixItems: [STRING] } })],
  ['a required key that a branch asks for', object({ a: object({ b: STRING }, { anyOf: [{ required: ['b'] }] }) })],
  ['a required key that a sibling declares', object({ a: { allOf: [object({ b: STRING }), { required: ['b'] }] } })],
  ['a required key that a pattern declares', { type: 'object', patternProperties: { '^x': STRING }, required: ['x1'] }],
  ['a condition', object({ a: STRING }, { if: { properties: { a: { minLength: 2 } } }, else: { required: ['a'] } })],
])('finds nothing in %s', (_, schema) => {
  expect(lint(schema)).toEqual([]);
});

test('points a dangling reference to the definition that it resembles', () => {
  const schema = object({ a: { $ref: '#/definitions/address' } }, { $defs: { Address: STRING } });
  expect(lint(schema)).toMatchObject([{ fix: 'point it to "#/$defs/Address"' }]);
});

test.each([['text'], [true], [STRING], [{ city: STRING }], [{ properties: {} }]])(
  'refuses %j as the root',
  (schema) => {
    expect(lint(schema)).toMatchObject([{ severity: 'error', rule: 'root_not_object', path: '' }]);
  },
);

test('reports a schema that is too deep to check', () => {
  const deep = Array.from({ length: 300 }).reduce<object>((inner) => object({ a: inner }), STRING);
  expect(lint(deep)).toMatchObject([{ severity: 'error', rule: 'past_limit' }]);
});

test('judges the name and the descriptions', () => {
  const schema = object({ a: STRING, b: { ...STRING, description: 'B.' }, kind: { const: 'x' } });
  expect(lintTool({ kind: 'function', name: 'math.add', schema })).toMatchObject([
    { severity: 'error', rule: 'illegal_name', fix: 'rename it to "math_add"' },
    { severity: 'advice', rule: 'missing_description', path: undefined },
    { severity: 'advice', rule: 'missing_description', path: '/properties/a' },
  ]);
  expect(lintTool({ kind: 'builtin', name: 'web.search' })).toEqual([]);
});

describe('strict mode', () => {
  const closed = (properties: object, more: object = {}) =>
    object(properties, { required: Object.keys(properties), additionalProperties: false, ...more });
  const nested = (levels: number) => Array.from({ length: levels }).reduce<object>((a) => closed({ a }), STRING);
  const values = (count: number, length: number) => Array.from({ length: count }, (_, n) => `${n}`.padEnd(length, 'x'));

  test('accepts what OpenAI does', () => {
    const properties = {
      when: { type: ['string', 'null'], format: 'date', pattern: '^2' },
      list: { type: 'array', items: { anyOf: [STRING, { $ref: '#/$defs/A' }, { $ref: '#' }] }, maxItems: 3 },
      deep: nested(9),
      many: { ...STRING, enum: values(1000, 15) },
    };
    expect(lint(closed(properties, { $defs: { A: nested(10) } }), true)).toEqual([]);
  });

  test.each([
    [closed({ a: object({}) }), '/properties/a/additionalProperties'],
    [closed({ a: STRING }, { required: [] }), '/properties/a'],
    [closed({ a: { oneOf: [STRING] } }), '/properties/a/oneOf'],
    [closed({ a: { type: 'array', items: STRING, uniqueItems: true } }), '/properties/a/uniqueItems'],
    [closed({ a: { type: 'array', items: [STRING] } }), '/properties/a/items'],
    [closed({ a: { ...STRING, format: 'uri' } }), '/properties/a/format'],
    [closed({ a: {} }), '/properties/a'],
    [closed({ a: true }), '/properties/a'],
    [closed({ a: { $ref: '#', minimum: 1 } }), '/properties/a/$ref'],
    [closed({}, { anyOf: [closed({})] }), '/anyOf'],
    [closed({ a: { ...STRING, enum: values(251, 60) } }), '/properties/a/enum'],
    [closed({ a: { ...STRING, enum: values(1001, 4) } }), ''],
    [closed({ a: { ...STRING, enum: values(2, 60_001) } }), ''],
    [closed(Object.fromEntries(values(5001, 4).map((name) => [name, STRING]))), ''],
    [nested(11), ''],
  ])('refuses what OpenAI does (%#), and only when asked', (schema, path) => {
    const errors = (strict: boolean) => lint(schema, strict).filter(({ severity }) => severity === 'error');
    expect(errors(true)).toMatchObject([{ rule: 'strict_mode', path }]);
    expect(errors(false)).toEqual([]);
  });
});

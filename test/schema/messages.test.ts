import { describe, expect, test } from 'vitest';
import { parseExact } from '../../src/util/json/exact.ts';
import { object, times, violations } from './probe.ts';

const text = { type: 'string' };
const whole = { type: 'integer' };
const messages = (schema: unknown, v: unknown, more?: object) =>
  violations(object({ v: schema }, more), { v }).map(({ message }) => message);

test.each<[unknown, unknown, string]>([
  [whole, '42', '/v must be an integer, got the string "42"'],
  [{ type: 'string', nullable: true }, 1, '/v must be a string or null, got the number 1'],
  [{ type: 'string', enum: ['a', 'b'] }, ['a'], '/v must be a string (one of "a", "b"), got the array ["a"]'],
  [text, parseExact('1234567890123456789'), '/v must be a string, got the number 1234567890123456789'],
  [{ enum: ['north', 'south'] }, 'east', '/v must be one of "north", "south", got the string "east"'],
  [{ const: 2 }, 1, '/v must be 2, got the number 1'],
  [{ minimum: 1, exclusiveMaximum: 10 }, 0, '/v must be at least 1 and less than 10, got 0'],
  [{ minLength: 1, maxLength: 2 }, '🙂🙂🙂', '/v must be 1 to 2 characters long, got 3: "🙂🙂🙂"'],
  [{ minItems: 1 }, [], '/v must have at least 1 item, got 0'],
  [{ prefixItems: [text], items: false }, ['a', 'b', 'c'], '/v must have at most 1 item, got 3'],
  [{ uniqueItems: true }, [1, 2, 1], '/v must have no item twice, got 1 at both 0 and 2'],
  [{ contains: { const: 'a' } }, ['b'], '/v must have at least 1 item that is "a", got the array ["b"]'],
  [{ pattern: '^\\d+$' }, 'x', '/v must match the pattern ^\\d+$, got the string "x"'],
  [{ format: 'date' }, 'today', '/v must be a valid date such as "2025-03-31", got the string "today"'],
  [{ not: { const: 'root' } }, 'root', '/v must not be "root", got the string "root"'],
  [{ not: { required: ['a', 'b'] } }, { a: 1, b: 1 }, '/v must not have "a", "b" together'],
  [{ propertyNames: { pattern: '^x' } }, { y: 1 }, 'the name of /v/y must match the pattern ^x, got the string "y"'],
  [{ dependentRequired: { a: ['b'] } }, { a: 1 }, '/v/b is required and is missing; it goes with /v/a'],
  [
    object({ sku: text }, { required: ['sku'] }),
    { note: 1, SKU: 'a' },
    '/v/sku is required (a string) and is missing; got "SKU", which is not a declared argument',
  ],
  [
    object({ sku: text, count: whole }, { additionalProperties: false }),
    { cuont: 1 },
    '/v/cuont is not a declared argument; the declared ones are "count", "sku"',
  ],
  [{ allOf: [whole, whole] }, 'a', '/v must be an integer, got the string "a"'],
])('%j explains %j', (schema, value, message) => {
  expect(messages(schema, value)).toEqual([message]);
});

describe('a failed union', () => {
  const shape = (kind: string, size: string) =>
    object({ kind: { const: kind }, [size]: whole }, { required: ['kind', size] });
  const shapes = { oneOf: [shape('circle', 'radius'), shape('square', 'side')] };
  const either = [{ required: ['id'] }, { required: ['name'] }];

  test.each<[unknown, unknown, string]>([
    [{ anyOf: [whole, { type: 'null' }] }, '1', '/v must be an integer or null, got the string "1"'],
    [{ anyOf: [{ ...whole, minimum: 1 }, { type: 'null' }] }, 0, '/v must be at least 1, got 0'],
    [{ oneOf: [{ const: 'a' }, { const: 'b' }] }, 'c', '/v must be one of "a", "b", got the string "c"'],
    [{ anyOf: [{ const: 'auto' }, whole] }, '3', '/v must be "auto", or an integer, got the string "3"'],
    [{ anyOf: [{ maximum: 0 }, { minimum: 10 }] }, 5, '/v must be at most 0 or be at least 10, got the number 5'],
    [shapes, { kind: 'square', side: 'a' }, '/v/side must be an integer, got the string "a"'],
    [
      shapes,
      { kind: 'square', radius: 1 },
      '/v/side is required (an integer) and is missing; got "radius", which is not a declared argument',
    ],
    [shapes, { kind: 'oval' }, '/v/kind must be one of "circle", "square", got the string "oval"'],
    [shapes, { side: 1 }, '/v/kind is required (one of "circle", "square") and is missing'],
    [
      { anyOf: [object({ id: whole }, either[0]), object({ name: text }, either[1])] },
      { name: 1 },
      '/v/name must be a string, got the number 1',
    ],
    [{ anyOf: either }, {}, '/v/id is required and is missing; or give "name" instead'],
    [{ oneOf: either }, { id: 1, name: 'a' }, '/v must have either "id" or "name", not both'],
    [
      { oneOf: [whole, { minimum: 0 }] },
      1,
      '/v must fit exactly one of its alternatives, got the number 1, which fits 2',
    ],
  ])('%j explains %j', (schema, value, message) => {
    expect(messages(schema, value)).toEqual([message]);
  });
});

test('a violation says where in the value and in the schema, and what is allowed', () => {
  const schema = object(
    { 'a/b': { items: { $ref: '#/definitions/Item' } } },
    { definitions: { Item: object({ n: { type: 'int' }, k: { const: 'x' } }, { required: ['id'] }) } },
  );
  expect(violations(schema, { 'a/b': [{ n: '1', k: 'y' }] })).toMatchObject([
    { code: 'missing_argument', path: '/a~1b/0/id', schemaPath: '/definitions/Item/required' },
    { code: 'wrong_type', path: '/a~1b/0/n', schemaPath: '/definitions/Item/properties/n/type', types: ['integer'] },
    { code: 'invalid_value', path: '/a~1b/0/k', schemaPath: '/definitions/Item/properties/k/const', allowed: ['x'] },
  ]);
});

test('a long enum is cut to the values nearest to what came', () => {
  const [message] = messages({ enum: [...times(500, (n) => `zone-${n}`), 'Europe/Oslo'] }, 'Oslo');
  expect(message).toMatch(/^\/v must be one of "Europe\/Oslo", .* and \d+ more, got the string "Oslo"$/);
});

test('messages stay short and well formed, whatever came', () => {
  const long = '🙂'.repeat(50_000);
  const found = violations(
    { additionalProperties: { additionalProperties: whole } },
    { [long]: { [long]: long, list: [[long]], map: { [long]: 1 } } },
  );
  expect(found).toHaveLength(3);
  for (const { message, path } of found) {
    expect(message.length + path.length).toBeLessThan(1000);
    expect(message + path).not.toMatch(/\p{Surrogate}/u);
  }
});

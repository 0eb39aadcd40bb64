import { expect, test } from 'vitest';
import { simplifySchema, writeSchema } from '../../src/validation/schema/simplify.ts';

const simplified = (schema: unknown) => JSON.parse(JSON.stringify(writeSchema(simplifySchema(schema), () => ({}))));
const property = (schema: unknown, $defs = {}) => simplified({ properties: { a: schema }, $defs }).properties.a;

const TEXT = { type: 'string' };
const NULL = { type: 'null' };

test.each([
  ['a reference', { $ref: '#/$defs/Unit' }, { type: 'string', enum: ['C', 'F'] }],
  [
    'an optional reference',
    { anyOf: [{ $ref: '#/$defs/Unit' }, NULL] },
    { anyOf: [{ type: 'string', enum: ['C', 'F'] }, NULL] },
  ],
  ['a list of types', { type: ['string', 'null'] }, { anyOf: [TEXT, NULL] }],
  ['nullable', { type: 'STRING', nullable: true }, { anyOf: [TEXT, NULL] }],
  ['const and oneOf', { oneOf: [{ const: 1 }, TEXT] }, { anyOf: [{ type: 'integer', enum: [1] }, TEXT] }],
  ['a union that only narrows a type', { ...TEXT, anyOf: [{ format: 'date' }, { format: 'time' }] }, TEXT],
  ['a tuple', { prefixItems: [TEXT, NULL], type: 'array' }, { type: 'array', items: { anyOf: [TEXT, NULL] } }],
  ['true', true, {}],
  [
    'allOf',
    { allOf: [{ properties: { b: TEXT }, required: ['b'] }, { properties: { c: TEXT, d: false } }] },
    { type: 'object', properties: { b: TEXT, c: TEXT }, required: ['b'] },
  ],
  ['recursion', { $ref: '#/$defs/Tree' }, { type: 'object', properties: { child: { type: 'object' } } }],
])('simplifies %s', (_, schema, expected) => {
  const $defs = {
    Unit: { enum: ['C', 'F'] },
    Tree: { type: 'object', properties: { child: { $ref: '#/$defs/Tree' } } },
  };
  expect(property(schema, $defs)).toEqual(expected);
});

test('a union at the root becomes one object', () => {
  const branch = (kind: string, key: string) => ({
    properties: { kind: { const: kind }, [key]: TEXT },
    required: [key],
  });
  expect(simplified({ oneOf: [branch('x', 'a'), branch('y', 'b')] })).toEqual({
    type: 'object',
    properties: { kind: { anyOf: ['x', 'y'].map((kind) => ({ ...TEXT, enum: [kind] })) }, a: TEXT, b: TEXT },
  });
});

test('references that multiply stay small', () => {
  const level = (n: number) => ({
    type: 'object',
    properties: Object.fromEntries([...'abcd'].map((key) => [key, { $ref: `#/$defs/${n + 1}` }])),
  });
  const $defs = Object.fromEntries(Array.from({ length: 40 }, (_, n) => [n, level(n)]));
  expect(JSON.stringify(property({ $ref: '#/$defs/0' }, $defs)).length).toBeLessThan(100_000);
});

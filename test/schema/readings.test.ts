import { expect, test } from 'vitest';
import { lintTool } from '../../src/validation/lint/lint-tool.ts';
import { accepts, object, violations } from './probe.ts';

const $schema = 'https://json-schema.org/draft/2020-12/schema';
const raw = String.raw;

const errorsIn = (schema: unknown) =>
  lintTool({ kind: 'function', name: 'probe', schema: object({ value: schema }) }).filter(
    ({ severity }) => severity === 'error',
  );

test.each([
  [raw`^\p{L}+\-\d$`, 'Åsa-1', 'p{L}-1'],
  [raw`^[\w-.\p{L}]+\@x$`, 'é-.@x', ',@x'],
  ['^{[a-z]+}$', '{id}', 'id'],
  [raw`^(\w)\1$`, 'aa', 'ab'],
  ['(?i)^(up|down)$', 'DoWn', 'up; rm'],
  ['^(?i:id)-[a-z]$', 'ID-a', 'ID-A'],
  ['^a(?i)b(?-i)c$', 'aBc', 'aBC'],
  ['(?s)^a.b$', 'a\nb', 'ab'],
  ['(?m)^b$', 'a\nb\nc', 'abc'],
  ['(?x) ^ [a-z]+  # the name\n \\  \\d $', 'ab 1', 'ab1'],
  ['^a(?#a comment)+$', 'aa', 'b'],
  [raw`(?a)^\w+$`, 'Jose', 'José'],
  [raw`^(?P<quote>['"]).*(?P=quote)$`, '"a"', `"a'`],
  [raw`\A\d+\Z`, '12', '12\n'],
  [raw`\A[a-z]+\z`, 'ab', 'Aabz'],
  ['^[[:upper:][:digit:]_]+$', 'A_1', 'a'],
  ['^[^[:space:]][[:^alpha:]]$', 'a1', 'ab'],
  [raw`^\pL\p{Greek}\p{^Lu}\p{han}$`, 'aβc東', 'abc東'],
  [raw`^\x{1F642}\U0001F642\101$`, '🙂🙂A', 'x'],
  [raw`^\Qa.b\E+$`, 'a.bb', 'axb'],
  ['^[a-z]++[0-9]?+$', 'ab1', 'ab12'],
  ['^(?:a*+a|b)$', 'b', 'aa'],
  ['^(?>ab|a)b$', 'abb', 'ab'],
  ['^a{,2}$', 'aa', 'aaa'],
  ['^[]a]+$', ']a', 'b'],
  ['^[a-z&&[^aeiou]]*$', 'xyz', 'a'],
  [raw`^[\w--\d]+\z`, 'ab', 'a1'],
])('%s is enforced as its author meant it', (pattern, good, bad) => {
  expect([accepts({ pattern }, good), accepts({ $schema, pattern }, good)]).toEqual([true, true]);
  expect([accepts({ pattern }, bad), accepts({ $schema, pattern }, bad)]).toEqual([false, false]);
  expect(errorsIn({ type: 'string', pattern })).toEqual([]);
});

const $defs = {
  Email: { required: ['by', 'address'] },
  Post: { required: ['by'] },
};
const oneOf = [{ $ref: '#/$defs/Email' }, { $ref: '#/$defs/Post' }];
const tagged = { $defs, oneOf, discriminator: { propertyName: 'by', mapping: { email: '#/$defs/Email' } } };

test.each<[string, object, unknown]>([
  ['\\w in any script', { pattern: raw`^\w+$` }, 'José'],
  ['\\b in any script', { pattern: raw`^é\b` }, 'é!'],
  ['a key in any script', { patternProperties: { '^\\w+$': true }, additionalProperties: false }, { 東京: 1 }],
  ['null beside an enum', { type: ['string', 'null'], enum: ['a'] }, null],
  ['null beside a union', { type: ['string', 'null'], anyOf: [{ const: 'a' }] }, null],
  ['a tag that the mapping lists', tagged, { by: 'email', address: 'a' }],
  ["a tag that is a definition's name", tagged, { by: 'Post', address: 'a' }],
])('%s passes unless the schema names its draft', (_name, schema, value) => {
  expect([accepts(schema, value), accepts({ $schema, ...schema }, value)]).toEqual([true, false]);
});

test('a tag chooses the branch that is enforced and explained', () => {
  expect(violations(tagged, { by: 'email' })).toMatchObject([{ code: 'missing_argument', path: '/address' }]);
});

test.each<[object, unknown]>([
  [{ not: { pattern: raw`^\w+$` } }, 'José'],
  [{ pattern: raw`^\W$` }, 'é'],
  [{ oneOf: [{ format: 'date' }, { format: 'date-time' }] }, '2025-03-31'],
  [{ oneOf: [{ type: ['string', 'null'], enum: ['a'] }, { type: 'null' }] }, null],
])('the wider reading of %j never refuses what the letter accepts', (schema, value) => {
  expect(accepts(schema, value)).toBe(true);
});

test('lint takes null for a value of an enum whose type lists it', () => {
  const schema = object({ size: { type: ['string', 'null'], enum: ['s'], default: null } });
  const rules = (each: object) => lintTool({ kind: 'function', name: 'probe', schema: each }).map(({ rule }) => rule);
  expect(rules(schema)).not.toContain('default_mismatch');
  expect(rules({ $schema, ...schema })).toContain('default_mismatch');
});

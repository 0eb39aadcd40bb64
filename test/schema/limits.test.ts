import { expect, test } from 'vitest';
import { compileSchema } from '../../src/validation/schema/compile.ts';
import { accepts, DEFAULTS, object, times, violations } from './probe.ts';

const UNCHECKED = [{ code: 'unchecked_call' }];
const nest = (depth: number, open: string, core: string, close: string) =>
  JSON.parse(open.repeat(depth) + core + close.repeat(depth));
const list = { type: 'array', items: { $ref: '#' } };

test('a value may be nested 256 deep and no more', () => {
  const schema = { anyOf: [list, { type: 'string' }] };
  expect(accepts(schema, nest(256, '[', '"a"', ']'))).toBe(true);
  expect(violations(schema, nest(256, '[', '1', ']'))).toMatchObject([{ code: 'wrong_type' }]);
  expect(violations({}, nest(257, '[', '', ']'))).toMatchObject(UNCHECKED);
});

test('so may a schema', () => {
  expect(accepts(nest(255, '{"items":', '{"type":"string"}', '}'), nest(255, '[', '1', ']'))).toBe(false);
  for (const depth of [256, 100_000])
    expect(violations(nest(depth, '{"items":', '{}', '}'), [])).toMatchObject(UNCHECKED);
});

test('a pattern that would backtrack for ever gets its true verdict', () => {
  const text = `${'a'.repeat(80)}!`;
  expect([accepts({ pattern: '^(a+)+$' }, text), accepts({ pattern: '^(a+)+$|!' }, text)]).toEqual([false, true]);
  expect(accepts({ pattern: '^(?!\\s)(?=a)(a+\\s?)*$' }, text)).toBe(false);
  expect(accepts({ patternProperties: { '^(a+)+$': false } }, { [text]: 1 })).toBe(true);
});

test('one with a backreference is stopped, and works for the next value', () => {
  const schema = { pattern: '^(a+)+\\1$' };
  expect(violations(schema, `${'a'.repeat(80)}!`)).toMatchObject(UNCHECKED);
  expect([accepts(schema, 'aaa'), accepts(schema, 'aab')]).toEqual([true, false]);
});

test('references that double at each step are stopped', () => {
  const next = (step: number) => ({ $ref: `#/$defs/${step + 1}` });
  const $defs = { ...times(60, (step) => ({ allOf: [next(step), next(step)] })), 60: {} };
  expect(violations({ $ref: '#/$defs/0', $defs }, 1)).toMatchObject(UNCHECKED);
});

test('a union that would double at each level of the value gets its true verdict', () => {
  const schema = { anyOf: [list, { ...list, minItems: 0 }] };
  expect(violations(schema, nest(100, '[', '1', ']'))).toMatchObject([{ code: 'wrong_type', path: '/0'.repeat(100) }]);
});

test.each<[string, unknown]>([
  ['is too large', { description: 'x'.repeat(5 * 2 ** 20) }],
  ['has too long a pattern', { pattern: 'x'.repeat(30_000) }],
  ['has a pattern with a thousand million parts', { pattern: '(((ab){1000}){1000}){1000}' }],
])('a schema that %s checks nothing and lets nothing through', (_name, schema) => {
  expect(violations(schema, 'a')).toMatchObject(UNCHECKED);
});

test('wide schemas and long lists are checked', () => {
  const wide = object(Object.fromEntries(times(5000, (n) => [`p${n}`, { type: 'string' }])));
  expect(accepts(wide, { p4999: 1 })).toBe(false);
  expect(accepts({ oneOf: times(5000, (n) => ({ const: n })) }, 4999)).toBe(true);
  expect(
    accepts(
      { uniqueItems: true },
      times(20_000, (id) => ({ id })),
    ),
  ).toBe(true);
});

test('20 violations are given, or as many as are asked for', () => {
  const { validate } = compileSchema(
    { items: { $ref: '#/$defs/text' }, $defs: { text: { type: 'string' } } },
    DEFAULTS,
  );
  expect(validate(times(100_000, Number)).map(({ path }) => path)).toEqual(times(20, (n) => `/${n}`));
  expect(validate(times(50, Number), Number.POSITIVE_INFINITY)).toHaveLength(50);
});

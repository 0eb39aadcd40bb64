// A slip in the rules must not let the forbidden call through.
import { expect, test } from 'vitest';
import type { Gate, Policy } from '../../src/core/options.ts';
import { call, codes, findings, ruling, step, tool } from './support.ts';

const isOffered = (policy: Policy, name: string) => ruling({ policy }, { tools: [tool(name)] })?.offered.length === 1;

test.each([
  ['bash', 'Bash'],
  ['drop-db', 'drop_db'],
  ['drop_db', 'dropDb'],
  ['drop_db', 'mcp__db__drop_db'],
  ['functions.Bash', 'Bash'],
  ['crm.search', 'crm__search'],
  ['CRM:search', 'crm/search'],
  ['note-*', 'NoteSave'],
  ['webfetch*', 'WebFetch'],
])('%s restricts %s, but does not grant it', (pattern, name) => {
  expect(isOffered({ deny: [pattern] }, name)).toBe(false);
  expect(isOffered({ risk: { '*': 'read', [pattern]: 'write' }, maxRisk: 'read' }, name)).toBe(false);
  expect(codes({ gates: [{ require: ['check'], beforeTools: [pattern] }] }, {}, call(name))).toEqual(['unmet_gate']);
  expect(isOffered({ allow: [pattern] }, name)).toBe(false);
  expect(isOffered({ risk: { [pattern]: 'safe' }, maxRisk: 'read' }, name)).toBe(false);
});

test.each([
  ['*_rm', 'confirm'],
  ['note_*', 'notebook'],
  ['search', 'web_search'],
  ['crm.search', 'web/search'],
  ['functions.*', 'clock'],
])('%s does not deny %s', (pattern, name) => {
  expect(isOffered({ deny: [pattern] }, name)).toBe(true);
});

const tools = [tool('check_sql', 'query'), tool('run_sql', 'query')];
const GATE: Gate = { require: ['check_sql'], beforeTools: ['run_sql'] };
const after = (result: unknown) => ({ tools, rounds: [[step(call('check_sql', { query: 'a' }), result)]] });
const RUN = call('run_sql', { query: 'b' });

test('a required tool in another spelling holds an answer back, and opens its gate', () => {
  const gates = [{ require: ['Check-SQL'], beforeTools: ['*'], beforeAnswer: true }];
  expect(codes({ gates }, { tools })).toEqual(['unmet_gate']);
  expect(codes({ gates }, { tools }, call('check_sql'))).toEqual([]);
  expect(codes({ gates }, after({ valid: true }), RUN)).toEqual([]);
});

test.each(['sql', 'Query', '/query', 'query, db'])('sameArguments: [%s] keeps the gate closed', (name) => {
  const [finding] = findings({ gates: [{ ...GATE, sameArguments: [name] }] }, after({ valid: true }), RUN) ?? [];
  expect(finding?.message).toContain(`compares the argument ${name}, which the tool does not have`);
});

test('an optional argument that is declared through a reference may be left out of both calls', () => {
  const schema = { $ref: '#/$defs/a', $defs: { a: { properties: { db: {} } } } };
  const scene = { ...after({ valid: true }), tools: tools.map((each) => ({ ...each, schema })) };
  expect(codes({ gates: [{ ...GATE, sameArguments: ['db'] }] }, scene, RUN)).toEqual([]);
});

const ZERO = { properties: { code: { const: 0 } } };

test.each<[unknown, unknown, unknown]>([
  [ZERO, { code: 0 }, { error: 'timeout' }],
  [{ type: 'object', properties: { run: ZERO } }, { run: { code: 0 } }, { run: {} }],
  [{ properties: { run: ZERO } }, { run: { code: 0 } }, { run: 'timeout' }],
  [{ anyOf: [ZERO, { required: ['ok'] }] }, { ok: 1 }, {}],
  [{ $ref: '#/$defs/zero', $defs: { zero: ZERO } }, { code: 0 }, {}],
  [{ properties: { failed: { maximum: 0 } } }, { failed: 0 }, { failed: null }],
  [{ properties: { ok: {}, error: false } }, { ok: 1 }, { ok: 1, error: 1 }],
  [{ ...ZERO, required: [] }, {}, { code: 1 }],
  [{ not: ZERO }, { code: 1 }, {}],
  [{ not: { $ref: '#/$defs/zero' }, $defs: { zero: ZERO } }, { code: 1 }, {}],
  [{ minItems: 1 }, [1], { error: 'timeout' }],
])('passes %j opens for %j and not for %j', (passes, good, bad) => {
  const verdicts = [good, bad].map((result) => codes({ gates: [{ ...GATE, passes }] }, after(result), RUN));
  expect(verdicts).toEqual([[], ['unmet_gate']]);
});

test('a pin holds under another spelling of its tool or its argument', () => {
  const pinnedTools = [{ ...tool('order-refund'), schema: { properties: { max_sum: { maximum: 10 } } } }];
  const scene = { tools: [tool('order_refund', 'maxSum')] };
  expect(codes({ pinnedTools }, scene, call('order_refund', { maxSum: 11 }))).toEqual(['invalid_value']);
  expect(codes({ pinnedTools }, scene, call('order_refund', { maxSum: 10 }))).toEqual([]);
});

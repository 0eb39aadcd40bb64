import { describe, expect, test } from 'vitest';
import type { Gate } from '../../src/core/options.ts';
import type { Call } from '../../src/core/reply.ts';
import type { Step } from '../../src/core/request.ts';
import { call, codes, findings, ruling, type Scene, step, tool } from './support.ts';

const tools = [tool('check', 'query'), tool('run', 'query'), tool('login', 'user')];
const GATE: Gate = { require: ['check'], beforeTools: ['run'], sameArguments: ['query'], beforeAnswer: true };

const check = (query: unknown, result: unknown = { valid: true }) => step(call('check', { query }), result);
const run = (query: unknown) => call('run', { query });
const FAILED = { valid: false, errors: ['no table t', { message: 'no column c' }] };

/** What the gate says of a reply, or undefined if it lets it pass. */
const objection = (gate: Partial<Gate>, scene: Scene, ...calls: Call[]) =>
  findings({ gates: [{ ...GATE, ...gate }] }, { tools, ...scene }, ...calls)?.[0]?.message;

describe('a guarded call', () => {
  test.each<[string, Step[][]]>([
    ['a passed check', [[check('a')]]],
    ['a check that failed, then passed', [[check('a', FAILED)], [check('a')], [step(call('login'), 'ok')]]],
    ['its own check among others in one round', [[check('b', FAILED), check('a'), check('c', FAILED)]]],
  ])('passes after %s', (_, rounds) => {
    expect(objection({}, { rounds }, run('a'))).toBeUndefined();
  });

  test.each<[Step[][], string]>([
    [[], 'check has not been called this turn'],
    [[[check('a')], [check('a', FAILED)]], 'check failed (no table t; no column c)'],
    [[[check('a', FAILED), check('a')]], 'check failed'],
    [[[check('a')], [check('b')]], 'check was last called with another query'],
    [[[{ call: check('a').call }]], 'check has no result'],
    [[[{ ...check('a'), failed: true }]], 'check failed (its result is an error)'],
    [[[check('a', { valid: 'true' })]], 'check failed (in its result, /valid'],
    [[[check('a', 'Traceback: ...')]], 'check failed (its result is not JSON)'],
  ])('waits after %j', (rounds, message) => {
    expect(objection({}, { rounds }, run('a'))).toContain(message);
  });

  test('waits beside a check, even one that has passed before', () => {
    expect(findings({ gates: [GATE] }, { tools, rounds: [[check('a')]] }, check('a').call, run('a'))).toMatchObject([
      {
        code: 'unmet_gate',
        tool: 'run',
        call: 1,
        fromRule: true,
        message: expect.stringContaining('in this same reply'),
      },
    ]);
  });

  test('waits where the check is not offered, or is in history that is stored upstream', () => {
    expect(objection({}, { tools: [] }, run('a'))).toContain('is not offered');
    expect(objection({}, { partial: true }, run('a'))).toContain('what is stored upstream cannot be checked');
    expect(objection({}, { partial: true, rounds: [[check('a')]] }, run('a'))).toBeUndefined();
  });

  test('is told of each required tool, and bound only by the arguments that each takes', () => {
    const gate = { require: ['login', 'check'] };
    expect(objection(gate, { rounds: [[check('a', FAILED)]] }, run('a'))).toMatch(/^login has not .*; check failed/);
    const rounds = [[step(call('login', { user: 'u' }), { valid: true })], [check('a')]];
    expect(objection(gate, { rounds }, run('a'))).toBeUndefined();
    expect(objection(gate, { rounds }, run('b'))).toContain('check was last called with another query');
  });

  test('may be any but the check, in any namespace', () => {
    const gate = { beforeTools: ['*'] };
    expect(objection(gate, {}, check('a').call)).toBeUndefined();
    expect(objection(gate, {}, call('login'))).toContain('check has not');
    expect(objection({}, {}, call('db/run'))).toContain('check has not');
  });
});

test.each([
  ['{"query": {"a": 1, "b": [1.0, "é"]}, "x": 1}', '{"query":{"b":[1,"\\u00e9"],"a":1e0}}', true],
  ['{"query": 9007199254740993}', '{"query": 9007199254740993.0}', true],
  ['', '{"other": 1}', true],
  ['{"query": 9007199254740993}', '{"query": 9007199254740992}', false],
  ['{"query": 1}', '{"query": "1"}', false],
  ['{"query": null}', '{}', false],
  ['{"query": "a"}', '{"query": "drop", "query": "a"}', false],
  ['{"query": {"a": 1}}', '{"query": {"a": 2, "a": 1}}', false],
  ['{}', '{"query": "drop"', false],
])('sameArguments: %s and %s: %s', (checked, ran, isSame) => {
  const rounds = [[step(call('check', checked), { valid: true })]];
  expect(objection({}, { rounds }, call('run', ran)) === undefined).toBe(isSame);
});

describe('a result', () => {
  const passes = (result: unknown, condition?: unknown) =>
    objection({ passes: condition }, { rounds: [[check('a', result)]] }, run('a')) === undefined;
  const block = (value: unknown) => ({ type: 'text', text: JSON.stringify(value) });

  test.each<(value: unknown) => unknown>([
    (value) => JSON.stringify(JSON.stringify(value)),
    block,
    (value) => [block(value), { type: 'image', data: '' }],
    (value) => ({ content: [block(value)], isError: false }),
    (value) => ({ content: [{ type: 'text', text: 'Checked.' }], structuredContent: value }),
    (value) => [block({ content: [block(value)] })],
  ])('is read inside wrapper %#', (wrap) => {
    expect([passes(wrap({ valid: true })), passes(wrap({ valid: false }))]).toEqual([true, false]);
  });

  test('is not taken for a wrapper because it has a `content` of its own', () => {
    expect(passes({ valid: false, content: [block({ valid: true })] })).toBe(false);
  });

  test('may be as Python prints it', () => {
    expect(passes("{'valid': True, 'errors': None}")).toBe(true);
    expect(passes(`{'valid': False, 'query': "{'valid': True}"}`)).toBe(false);
    expect(passes("Expected {'valid': True}")).toBe(false);
  });

  test('fails if MCP marks it as an error', () => {
    expect(passes({ content: [block({ valid: true })], isError: true }, true)).toBe(false);
  });

  test.each<[unknown, unknown, boolean]>([
    [{ required: ['ok'] }, { ok: 1 }, true],
    [{ required: ['ok'] }, 'Error: timed out', false],
    [{ required: ['ok'] }, null, false],
    [{ pattern: '^OK' }, 'OK, 3 rows', true],
    [{ pattern: '^OK' }, { error: 'x' }, false],
    [{ type: 'string', pattern: '^0$' }, '0', true],
    [{ const: true }, true, true],
    [{ enum: ['ok'] }, '"ok"', true],
    [true, 'anything', true],
    [{}, '', true],
  ])('under passes %j, %j: %s', (condition, result, verdict) => {
    expect(passes(result, condition)).toBe(verdict);
  });

  test('is quoted briefly', () => {
    const rounds = [[check('a', { errors: Array(1000).fill('a long story') })]];
    expect(objection({}, { rounds }, run('a'))?.length).toBeLessThan(800);
  });
});

describe('an answer', () => {
  const holdsText = (scene: Scene, gate = GATE) => ruling({ gates: [gate] }, { tools, ...scene })?.holdsText;

  test('waits, with its text held, until every check of the last round has passed', () => {
    const rounds = [[check('a', FAILED), check('b')]];
    expect(findings({ gates: [GATE] }, { tools, rounds })).toEqual([
      {
        code: 'unmet_gate',
        tool: null,
        path: null,
        fromRule: true,
        message: 'check failed (no table t; no column c). Get a passing result before you answer',
      },
    ]);
    expect([holdsText({ rounds }), holdsText({ rounds: [...rounds, [check('c')]] })]).toEqual([true, false]);
  });

  test('does not wait unless the gate says so and the model can call the check', () => {
    expect(holdsText({}, { ...GATE, beforeAnswer: false })).toBe(false);
    expect(holdsText({ tools: [tool('run')] })).toBe(false);
    expect(codes({ gates: [GATE], policy: { allow: ['login'] } }, { tools })).toEqual([]);
  });

  test('still waits when maxSteps has run out', () => {
    const [settings, scene] = [
      { gates: [GATE], maxSteps: 1 },
      { tools, rounds: [[check('a', FAILED)]] },
    ];
    expect(findings(settings, scene)?.[0]?.message).toContain('No round of calls is left');
    expect(codes(settings, scene, check('b').call)).toEqual(['step_limit']);
  });
});

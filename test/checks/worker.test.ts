import { randomInt } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import type { JudgeSettings } from '../../src/core/options.ts';
import type { Call } from '../../src/core/reply.ts';
import { requestWithTools, type Step } from '../../src/core/request.ts';
import type { Tool } from '../../src/core/tool.ts';
import { validationFor } from '../../src/recovery/offered-tools.ts';
import { repairChoices } from '../../src/recovery/strategies/repair/repair-choices.ts';
import { judgeAsync, lintAsync, repairAsync, validateAsync } from '../../src/recovery/worker/offload.ts';
import { runInWorker } from '../../src/recovery/worker/pool.ts';
import { parseExact } from '../../src/util/json/exact.ts';
import { judge } from '../../src/validation/judge.ts';
import { lintTool } from '../../src/validation/lint/lint-tool.ts';
import { Evaluation } from '../../src/validation/schema/evaluation.ts';
import { DEFAULTS, object, times } from '../schema/probe.ts';
import { ask, errorIn, GOOD } from '../support/clients.ts';
import { spawnProxy, startProxy } from '../support/proxy.ts';
import { type Handler, startUpstream } from '../support/upstream.ts';

vi.mock('../../src/recovery/worker/pool.ts', { spy: true });

const WAY = { protocol: 'chat', stream: false } as const;
const LONG = 'word '.repeat(60_000);
/** A backreference rules out the matcher's memory, so the search runs until it reaches the limit. */
const ENDLESS = { pattern: '^(a+)+\\1$', text: `${'a'.repeat(60)}!` };

const tool = (name: string, properties: object = {}): Tool => ({ kind: 'function', name, schema: object(properties) });
const call = (name: string, value: object | string): Call => ({
  kind: 'function',
  id: name,
  name,
  arguments: typeof value === 'string' ? value : JSON.stringify(value),
});

function scene(tools: Tool[], calls: Call[], settings: Partial<JudgeSettings> = {}, steps: Step[] = []) {
  const request = { ...requestWithTools(tools), turn: () => ({ userText: '', rounds: [() => steps], partial: false }) };
  const reply = {
    choices: [{ text: 'Done.', reasoning: '', calls, finish: calls.length ? 'calls' : 'stop' } as const],
  };
  return { reply, validation: validationFor(request, { ...DEFAULTS, ignore: [], ...settings }) };
}

async function tasksOf<Result>(work: () => Promise<Result>): Promise<[Result, string[]]> {
  vi.mocked(runInWorker).mockClear();
  return [await work(), vi.mocked(runInWorker).mock.calls.map(([name]) => name)];
}

const gate = { require: ['check'], beforeAnswer: true };
const checked = (valid: boolean): Step[] => [
  { call: call('check', {}), result: () => JSON.stringify({ valid, LONG }) },
];
const limit = parseExact('{"maximum":9007199254740993}');

test.each<[string, ReturnType<typeof scene>, string[]]>([
  ['a long valid call', scene([tool('save')], [call('save', { LONG })]), []],
  [
    'many values',
    scene(
      [tool('save', { ids: { items: { type: 'integer' } } })],
      [call('save', { ids: [...times(30_000, () => 1), 'x'] })],
    ),
    ['wrong_type'],
  ],
  [
    'a large schema with a large number',
    scene([tool('save', { id: limit, LONG: { description: LONG } })], [call('save', '{"id":9007199254740995}')]),
    ['invalid_value'],
  ],
  [
    'a denied tool',
    scene([tool('save'), tool('drop')], [call('drop', { LONG })], { policy: { deny: ['drop'] } }),
    ['denied_tool'],
  ],
  [
    'a pinned schema',
    scene([tool('save')], [call('save', { LONG })], { pinnedTools: [tool('save', { LONG: { maxLength: 9 } })] }),
    ['invalid_value'],
  ],
  ['a gate that a long result opens', scene([tool('check')], [], { gates: [gate] }, checked(true)), []],
  [
    'a gate that a long result keeps shut',
    scene([tool('check')], [], { gates: [gate] }, checked(false)),
    ['unmet_gate'],
  ],
])('%s is judged in a worker as it is in this thread', async (_name, { reply, validation }, codes) => {
  const [verdicts, tasks] = await tasksOf(() => judgeAsync(reply, validation));
  expect([verdicts[0]?.faults.map(({ code }) => code), tasks]).toEqual([codes, ['judge']]);
  expect(verdicts).toEqual(judge(reply, validation));
});

test('a small call needs no worker, even with a pattern on which JavaScript would backtrack for ever', async () => {
  const title = { pattern: '^(?!\\s)([A-Za-z0-9]+\\s?)*$' };
  const { reply, validation } = scene(
    [tool('save', { title })],
    [call('save', { title: `${'Some words '.repeat(9)}!` })],
  );
  expect(await tasksOf(() => judgeAsync(reply, validation))).toMatchObject([
    [{ faults: [{ code: 'invalid_value' }] }],
    [],
  ]);
});

test("a long call is repaired in a worker, and keeps the server's own fields", async () => {
  const signed = { ...call('save', { count: '2', LONG }), opaque: { signature: parseExact('9007199254740993') } };
  const { reply, validation } = scene([tool('save', { count: { type: 'integer' } })], [signed]);
  const failed = { reply, validation, verdicts: judge(reply, validation) };
  const [repaired, tasks] = await tasksOf(() => repairAsync(failed, []));
  expect([repaired?.steps, tasks]).toEqual([['quoted_scalar'], ['repair']]);
  expect(repaired).toStrictEqual(repairChoices(failed, []));
});

test('a large schema is linted and applied in a worker', async () => {
  const large = tool('save', { id: { type: 'whole', minimum: 1, description: LONG } });
  expect(await tasksOf(() => lintAsync(large))).toEqual([lintTool(large), ['lint']]);
  expect(await tasksOf(() => validateAsync(large, '{"id":0}', DEFAULTS))).toEqual([
    [{ code: 'invalid_value', path: '/id' }],
    ['validate'],
  ]);
});

test('a call may fit either of two tools with one name, and otherwise gets the faults of the closer', () => {
  const tools = [tool('find', { a: false, b: false }), tool('find', { a: { type: 'string' } })];
  const faultsOf = (value: object) => {
    const { reply, validation } = scene(tools, [call('find', value)]);
    return judge(reply, validation)[0]?.faults.map(({ code }) => code);
  };
  expect([faultsOf({ a: 'x' }), faultsOf({ a: 1, b: 1 })]).toEqual([[], ['wrong_type']]);
});

/** Calls the request's one tool with the arguments that are listed under its name. */
const callingWith =
  (values: Record<string, object>): Handler =>
  (response, render, { body }) => {
    const { name } = body.tools[0].function;
    response.writeHead(200, { 'content-type': 'application/json' });
    response.end(render({ calls: [{ name, arguments: values[name] ?? {} }] }).join(''));
  };
const offering = (name: string, properties: object) => ({ ...WAY, tools: [{ name, parameters: object(properties) }] });

test('a check that runs to the limit is not asked again, and a long valid call does not wait for it', async () => {
  const upstream = await startUpstream(callingWith({ spell: { word: ENDLESS.text }, save: { LONG } }));
  const proxy = await startProxy({ upstream: upstream.url });
  let ended = 0;
  const slow = times(3, () =>
    ask(proxy, offering('spell', { word: { pattern: ENDLESS.pattern } })).finally(() => ended++),
  );
  await vi.waitUntil(() => upstream.requests.length === 3, 30_000);
  expect((await ask(proxy, offering('save', {}))).calls).toHaveLength(1);
  expect(ended).toBeLessThan(3);
  for (const asked of await Promise.all(slow))
    expect(errorIn(asked)).toMatchObject({ code: 'unchecked_call', attempts: 1 });
});

test.each(['enforce', 'observe'] as const)('in mode %s, a bug in a check is logged as one', async (mode) => {
  const proxy = await startProxy({ upstream: (await startUpstream({ calls: [GOOD] })).url, mode });
  const broken = vi.spyOn(Evaluation.prototype, 'passes').mockImplementation(() => {
    throw new TypeError('a bug');
  });
  const { error } = await ask(proxy, WAY).finally(() => broken.mockRestore());
  expect(error?.status).toBe(mode === 'enforce' ? 500 : undefined);
  expect(proxy.events).toContainEqual(
    expect.objectContaining({ event: 'internal_error', message: expect.stringContaining('a bug') }),
  );
});

test.skipIf(process.platform === 'win32')(
  'verdicts stay the same when the process is stopped at random moments',
  async () => {
    const ids = times(200_000, (id) => ({ id }));
    const upstream = await startUpstream(callingWith({ valid: { ids }, invalid: { ids: [...ids, { id: 'last' }] } }));
    const proxy = await spawnProxy(['--upstream', upstream.url, '--retries', '0']);
    const properties = { ids: { uniqueItems: true, items: object({ id: { type: 'integer' } }) } };
    let isPausing = true;
    async function outcomesOf(name: string): Promise<unknown[]> {
      const outcomes = new Set<unknown>();
      while (isPausing) {
        const asked = await ask(proxy, offering(name, properties));
        outcomes.add(asked.error ? errorIn(asked).code : asked.calls.length);
      }
      return [...outcomes];
    }
    const outcomes = Promise.all([outcomesOf('valid'), outcomesOf('invalid')]);
    for (let pause = 0; pause < 2; pause++) {
      await sleep(randomInt(500, 1500));
      proxy.child.kill('SIGSTOP');
      await sleep(2000);
      proxy.child.kill('SIGCONT');
    }
    isPausing = false;
    expect(await outcomes).toEqual([[1], ['wrong_type']]);
  },
);

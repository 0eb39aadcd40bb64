import { describe, expect, test } from 'vitest';
import type { ScriptedCall } from '../support/wire/dialect.ts';
import { PROGRAMS, qwen } from './programs.ts';
import { type Reply, runAgent } from './task.ts';

const calling = (...calls: ScriptedCall[]): Reply => ({ calls });
const inTurn = (replies: (work: string) => Reply[]) => (work: string) => (step: number) => replies(work)[step];

describe.each(PROGRAMS)('$name', (program) => {
  const write = (work: string, name: string) => program.write(`${work}/${name}`);
  const writer = program.write('').name;

  test.each([
    ['finds the upstream in its settings', false],
    ['needs no settings of the agent once it has an upstream', true],
  ])('run %s', async (_, isUnconfigured) => {
    const model = inTurn((work) => [calling(write(work, 'done'))]);
    const run = await runAgent(program, model, { isUnconfigured });
    expect(run.stderr).toMatch(/callsieve: 2 requests to http:\S+: 2 passed\.\n$/);
    expect(run).toMatchObject({ status: 0, stdout: expect.stringContaining('Done.'), changedFiles: [] });
    expect(run.read('done')).toContain('text');
  });

  test('it answers an invalid, an invented and a cut call, runs none of them, and goes on', async () => {
    const run = await runAgent(
      program,
      inTurn((work) => [
        calling({ name: writer, arguments: {} }),
        calling({ name: 'conjure', arguments: {} }),
        { ...calling(write(work, 'cut')), cut: true },
        calling(write(work, 'done')),
      ]),
    );
    expect(run.stderr).toContain('3 handed back');
    expect([run.status, run.read('cut'), run.read('done')]).toEqual([0, undefined, expect.any(String)]);
  });

  test("an MCP tool's invalid call does not run, and the valid one after it does", async () => {
    const invalid = program.order('many');
    const shouted = invalid.slice(-1).map((call) => ({ ...call, name: call.name.toUpperCase() }));
    const calls = [...invalid, ...shouted, ...program.order(2).slice(-1)];
    const model = inTurn(() => calls.map((call) => calling(call)));
    const run = await runAgent(program, model, { hasShop: true });
    expect([run.status, run.read('orders')]).toEqual([0, '{"count":2}\n']);
  });

  test('a denied call does not run, under its own name or under another that the agent knows', async () => {
    const model = inTurn((work) => [
      calling(write(work, 'denied')),
      calling({ ...write(work, 'denied'), name: writer.toUpperCase() }),
      calling(program.slip?.(`${work}/denied`) ?? write(work, 'denied')),
      ...program.order(2).map((call) => calling(call)),
    ]);
    const deny = [writer, '*order', ...(program === qwen ? ['edit'] : [])];
    const run = await runAgent(program, model, { hasShop: true, settings: { policy: { deny } } });
    expect(run.stderr).toContain('4 handed back');
    expect([run.status, run.read('denied'), run.read('orders')]).toEqual([0, undefined, undefined]);
  });

  test.runIf(program.slip)('a slip that it has accepted costs no more retries', async () => {
    const names = ['first', 'second', 'third'];
    const asked = names.map(() => 0);
    const run = await runAgent(program, (work) => (step) => {
      const slip = step < names.length && program.slip?.(`${work}/${names[step]}`);
      if (slip) asked[step] = (asked[step] ?? 0) + 1;
      return slip ? calling(slip) : undefined;
    });
    expect(names.map(run.read)).toEqual(names.map(() => expect.stringContaining('text')));
    expect(asked[0]).toBeGreaterThan(1);
    expect(asked.slice(1)).toEqual([1, 1]);
  });

  test.each([
    ['before', undefined],
    ['after', 'One moment.'],
  ])('under onExhausted: error it stops at an error %s its first text, and does not ask again', async (_, text) => {
    // Agents take these words in an error for a passing failure.
    const reply = { text, calls: [{ name: 'timeout', arguments: { status: 500 } }] };
    const run = await runAgent(program, () => () => reply, { settings: { onExhausted: 'error', retries: 0 } });
    expect([run.status, run.posts.length]).toEqual([1, 1]);
  });
});

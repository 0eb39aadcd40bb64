// The recipes of docs/getting-started.md, each against a proxy that stays up.
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { BIN, DEFAULT_RECOVERY, startProxy } from '../support/proxy.ts';
import { PYTHON } from './installed.ts';
import { MODEL, PROGRAMS } from './programs.ts';
import { newTask } from './task.ts';

test.each(PROGRAMS)('$name uses a running proxy that its settings name', async (program) => {
  const task = await newTask((work) => (step) => (step === 0 ? { calls: [program.write(`${work}/done`)] } : undefined));
  const proxy = await startProxy({ upstream: task.upstream.url, ...DEFAULT_RECOVERY });
  const setup = { upstream: `${proxy.url}/v1` };
  task.writeFiles(program.files(setup));
  expect((await task.execute(program.command(setup))).status).toBe(0);
  expect(task.read('done')).toContain('text');
  expect(proxy.events.at(-1)).toMatchObject({ outcome: 'passed', agent: expect.stringContaining(program.name) });
});

test('Cline runs a call that callsieve has repaired', async () => {
  const call = { name: 'RunCommands', arguments: { commands: ['echo text > done'] } };
  // Without a terminal, Cline asks again until the model makes this call.
  const exit = { name: 'submit_and_exit', arguments: { summary: 'The file has been written.', verified: true } };
  const task = await newTask(() => (step) => ({ calls: [step === 0 ? call : exit] }));
  const proxy = await startProxy({ upstream: task.upstream.url, ...DEFAULT_RECOVERY });
  task.writeFiles({ '.cline/data/settings/global-settings.json': { telemetryOptOut: true, autoUpdateEnabled: false } });
  const server = ['--baseurl', `${proxy.url}/v1`, '--apikey', 'unused', '--modelid', MODEL];
  expect((await task.execute(['cline', 'auth', 'openai-compatible', ...server])).status).toBe(0);
  expect((await task.execute(['cline', '--auto-approve', 'true', 'Do the task.'])).status).toBe(0);
  expect(task.read('done')).toBe('text\n');
  expect(proxy.events).toContainEqual(expect.objectContaining({ outcome: 'repaired' }));
});

const FRAMEWORKS = ['with_langchain.py', 'with_pydantic_ai.py', 'with_agents_sdk.py'];

test.each(FRAMEWORKS)('%s gets a repaired call, from a running proxy and under run', async (name) => {
  const call = { name: 'multiply', arguments: { a: '6', b: 7 } };
  const task = await newTask(() => (step) => (step % 2 === 0 ? { calls: [call] } : { text: 'It is 42.' }));
  const script = [PYTHON, fileURLToPath(new URL(`../../examples/frameworks/${name}`, import.meta.url)), MODEL];

  const proxy = await startProxy({ upstream: task.upstream.url, ...DEFAULT_RECOVERY });
  expect(await task.execute(script, { OPENAI_BASE_URL: `${proxy.url}/v1` })).toMatchObject({ stdout: 'It is 42.\n' });
  expect(proxy.events).toContainEqual(expect.objectContaining({ outcome: 'repaired' }));
  expect(task.upstream.requests.at(-1)?.body.messages.at(-1)).toMatchObject({ role: 'tool', content: '42' });

  const run = await task.execute([process.execPath, BIN, 'run', '--upstream', task.upstream.url, '--', ...script]);
  expect(run).toMatchObject({ status: 0, stdout: 'It is 42.\n', stderr: expect.stringContaining('1 repaired') });
});

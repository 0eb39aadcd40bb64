import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { expect, onTestFinished, test, vi } from 'vitest';
import { SCENES } from '../../src/tooling/demo/scenes.ts';
import { ask, GOOD } from '../support/clients.ts';
import { BIN } from '../support/proxy.ts';
import { startUpstream } from '../support/upstream.ts';

const SOON = 20_000;
const AS_ON_A_TERMINAL = ['--import', 'data:text/javascript,process.stdout.isTTY=true'];

const run = (...args: string[]) => spawnSync(process.execPath, [BIN, ...args], { encoding: 'utf8' });

/** Starts the program and returns what reads its output so far. */
function start(...args: string[]): () => string {
  const child = spawn(process.execPath, args, { env: { ...process.env, NO_COLOR: '1' } });
  const closed = once(child, 'close');
  let output = '';
  child.stdout.on('data', (chunk) => (output += chunk));
  onTestFinished(async () => {
    child.kill();
    await closed;
  });
  return () => output;
}

test('with no upstream it lists the names and exits with 2', () => {
  expect(run()).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/ollama.*lmstudio.*vllm.*llamacpp.*openai/s),
  });
});

test('a port that is in use is named', async () => {
  const { port } = new URL((await startUpstream()).url);
  const result = run('--upstream', 'ollama', '--store', 'false', '--port', port);
  expect(result).toMatchObject({ status: 2, stderr: expect.stringContaining(`${port}: the port is in use`) });
});

test("on a terminal the log is in sentences, and a model's escapes are spelt out", async () => {
  const upstream = await startUpstream({ calls: [{ name: '\u001b[2J\u009b2J', arguments: '{}' }] }, { calls: [GOOD] });
  const output = start(...AS_ON_A_TERMINAL, BIN, '--upstream', upstream.url, '--store', 'false', '--port', '0');
  const [, url = ''] = await vi.waitUntil(() => /base URL to (\S+)\/v1/.exec(output()), SOON);
  await ask({ url });
  await vi.waitUntil(() => output().includes('scripted: retried, 2 attempts'), SOON);
  expect(output()).toContain('\\u001b[2J\\u009b2J: there is no tool named');
  expect(output()).not.toMatch(/[^\P{Cc}\n]/u);
});

test('the demo shows each mistake, its recovery and what the client gets, and ends', () => {
  const { status, stdout } = run('demo');
  expect(status).toBe(0);
  expect(stdout).toMatch(/scripted model.*"days": "3".*\/days must be an integer.*client gets.*"days": 3/s);
  expect(stdout).toMatch(/regenerate +book_table.*"guests":2.*regenerate +dropped.*client gets For how many guests/s);
  expect(stdout.match(/client gets/g)).toHaveLength(SCENES.length);
});

test("the demo's link opens an inspector that it has filled", async () => {
  const output = start(BIN, 'demo', '--keep');
  const [, url, token] = await vi.waitUntil(() => /(http\S+)#token=(\S+)/.exec(output()), SOON);
  const listed = async () =>
    (await fetch(`${url}api/requests`, { headers: { authorization: `Bearer ${token}` } })).text();
  await expect.poll(listed, { timeout: SOON }).toContain('wrong_type');
});

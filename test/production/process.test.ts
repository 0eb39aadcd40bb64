import { type ChildProcess, execFileSync, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { ask, BAD, errorIn, GOOD, WAYS } from '../support/clients.ts';
import { send } from '../support/http.ts';
import { BIN, type RunningProxy, spawnProxy } from '../support/proxy.ts';
import { startUpstream } from '../support/upstream.ts';
import { expectServing, gate, pausing, SOON } from './support.ts';

const REPLY = { text: 'Let me see which of the rooms is free on that day. '.repeat(5), calls: [GOOD] };

const exitOf = async (child: ChildProcess) => (await once(child, 'close'))[0];

const logged = ({ log }: RunningProxy, name: string) => log.filter(({ event }) => event === name);

/** A process with a request of every kind open, each on its second attempt. */
async function busyProxy(until?: Promise<void>, env = {}) {
  const firstAttempts = gate();
  const upstream = await startUpstream(
    ...WAYS.map(() => pausing({ calls: [BAD] }, firstAttempts.opened)),
    pausing(REPLY, until),
  );
  const proxy = await spawnProxy(['--upstream', upstream.url, '--recovery', 'feedback'], env);
  const asking = Promise.all(WAYS.map((way) => ask(proxy, way)));
  await vi.waitUntil(() => upstream.requests.length === WAYS.length, SOON);
  firstAttempts.open();
  await vi.waitUntil(() => upstream.requests.length === 2 * WAYS.length, SOON);
  return { ...proxy, asking, exit: exitOf(proxy.child) };
}

function expectRecorded(proxy: Awaited<ReturnType<typeof busyProxy>>, outcome: string): void {
  const done = logged(proxy, 'request_done');
  expect(done.map((line) => line.outcome)).toEqual(WAYS.map(() => outcome));
  const env = { ...process.env, XDG_STATE_HOME: proxy.stateFolder };
  const stored = `${execFileSync(process.execPath, [BIN, 'logs', 'export'], { env })}`;
  for (const { requestId } of done) expect(stored).toContain(requestId);
}

test('on SIGTERM readiness fails, new requests are refused, and open ones finish and are recorded', async () => {
  const { opened, open } = gate();
  const proxy = await busyProxy(opened);
  const status = async (path: string) => (await send(proxy, { method: 'GET', path })).status;
  proxy.child.kill('SIGTERM');
  // As under npx, which passes on a signal that the whole group got.
  await sleep(5);
  proxy.child.kill('SIGTERM');
  await expect.poll(() => status('/readyz'), SOON).toBe(503);
  expect(await status('/healthz')).toBe(200);
  for (const way of WAYS) {
    const late = await ask(proxy, way);
    expect([late.status, late.headers.get('retry-after'), errorIn(late).code]).toEqual([503, '1', 'shutting_down']);
  }
  open();
  expect(await proxy.asking).toMatchObject(WAYS.map(() => REPLY));
  expect(await proxy.exit).toBe(0);
  expectRecorded(proxy, 'retried');
});

test('requests that outlast drainMs get an error and no call, and are recorded', async () => {
  const proxy = await busyProxy(undefined, { CALLSIEVE_DRAIN_MS: '200' });
  proxy.child.kill('SIGTERM');
  for (const asked of await proxy.asking) {
    expect([errorIn(asked).code, asked.calls]).toEqual(['shutting_down', []]);
    expect(asked.error).toBeInstanceOf(Error);
  }
  expect(await proxy.exit).toBe(0);
  expectRecorded(proxy, 'failed');
});

test('a second signal stops the wait for open requests, and they are still recorded', async () => {
  const proxy = await busyProxy(undefined, { CALLSIEVE_DRAIN_MS: '600000' });
  proxy.child.kill('SIGINT');
  await vi.waitUntil(() => logged(proxy, 'draining').length, SOON);
  await sleep(1100);
  proxy.child.kill('SIGINT');
  expect((await proxy.asking).map((asked) => errorIn(asked)?.code)).toEqual(WAYS.map(() => 'shutting_down'));
  expect(await proxy.exit).toBe(0);
  expectRecorded(proxy, 'failed');
});

/** No account has this id, as in a container that is given a random one. */
const STRANGER = 1_234_567;
const isRoot = process.getuid?.() === 0;
const strangerCanRun = () => spawnSync(process.execPath, [BIN, '--version'], { uid: STRANGER }).status === 0;

test.runIf(!isRoot || strangerCanRun()).each([
  ['a home that it cannot write to', { HOME: '/' }],
  ['no home', { HOME: undefined }],
])('it serves as a user who is not root and has %s', async (_name, home) => {
  const upstream = await startUpstream();
  const env = { ...home, XDG_STATE_HOME: isRoot ? undefined : '/', TMPDIR: '/' };
  const proxy = await spawnProxy(['--upstream', upstream.url], env, isRoot ? { uid: STRANGER, gid: STRANGER } : {});
  await expectServing(proxy, upstream);
  await expect.poll(() => logged(proxy, 'store_failed'), SOON).toHaveLength(1);
  proxy.child.kill('SIGTERM');
  expect(await exitOf(proxy.child)).toBe(0);
  expect(logged(proxy, 'call_rejected')).toHaveLength(WAYS.length);
});

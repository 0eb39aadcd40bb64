import { type ChildProcess, execFileSync, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { dirname, join } from 'node:path';
import sql from 'sql-template-tag';
import { describe, expect, onTestFinished, test } from 'vitest';
import { readOverview } from '../../src/store/overview.ts';
import { listRequests, readRequest } from '../../src/store/requests.ts';
import { type RunningProxy, spawnProxy } from '../support/proxy.ts';
import { startUpstream } from '../support/upstream.ts';
import { describePostgres, holding, newFile } from './stores.ts';
import { ask, calling, wrongAtFirst } from './traffic.ts';

const SOON = { timeout: 30_000 };

async function serve(store: string, env = {}, model = wrongAtFirst()) {
  const upstream = await startUpstream(model);
  const proxy = await spawnProxy(
    ['--upstream', upstream.url, '--store', store, '--no-repair', '--recovery', 'feedback'],
    {
      CALLSIEVE_ADMIN_TOKEN: 'a-token-for-the-test',
      ...env,
    },
  );
  async function counted(): Promise<number | undefined> {
    const response = await fetch(`${proxy.url}/_callsieve/api/overview`, {
      headers: { authorization: 'Bearer a-token-for-the-test' },
    });
    return JSON.parse(await response.text()).total?.requests;
  }
  return { ...proxy, upstream, counted };
}

const failures = ({ log }: RunningProxy) => log.filter(({ event }) => event === 'store_failed').map(({ msg }) => msg);

async function end(child: ChildProcess, signal: NodeJS.Signals): Promise<number> {
  child.kill(signal);
  return (await once(child, 'close'))[0];
}

/** Requests go on through a report of `cause` and the retries after it. Once `restore` has run, every one is stored. */
async function expectOutage(
  proxy: Awaited<ReturnType<typeof serve>>,
  cause: RegExp,
  restore: () => unknown,
): Promise<void> {
  const statuses: number[] = [];
  const send = async () => statuses.push((await ask(proxy.url)).status);
  await expect.poll(async () => (await send()) && failures(proxy), SOON).toHaveLength(1);
  const reported = statuses.length;
  await expect.poll(send, { ...SOON, interval: 250 }).toBeGreaterThan(reported + 10);
  await restore();
  await expect.poll(proxy.counted, SOON).toBe(statuses.length);
  expect(new Set(statuses)).toEqual(new Set([200]));
  expect(failures(proxy)).toEqual([expect.stringMatching(cause)]);
}

test('SIGTERM writes what was still waiting', async () => {
  const path = newFile();
  const { url, child } = await serve(path);
  const { id } = await ask(url);
  expect(await end(child, 'SIGTERM')).toBe(0);
  expect((await listRequests(await holding(path), { limit: 9 })).requests).toMatchObject([
    { requestId: id, outcome: 'retried' },
  ]);
});

test('after kill -9 under load the store opens whole, with all that it had shown', async () => {
  const path = newFile();
  let shown = 0;
  for (let round = 0; round < 3; round++) {
    const { url, child, counted } = await serve(
      path,
      {},
      wrongAtFirst(calling({ sku: 'x'.repeat(20_000), count: '42' })),
    );
    const clients = Array.from({ length: 4 }, async () => {
      while (await ask(url).catch(() => false));
    });
    await expect.poll(counted, SOON).toBeGreaterThan(shown + 50);
    shown = (await counted()) ?? 0;
    await Promise.all([end(child, 'SIGKILL'), ...clients]);
  }
  const database = await holding(path);
  expect(await database.all(sql`pragma integrity_check`)).toEqual([{ integrity_check: 'ok' }]);
  const { requests } = await listRequests(database, { limit: 1e6 });
  expect(requests.length).toBeGreaterThanOrEqual(shown);
  expect((await readOverview(database, {})).total.retried).toBe(requests.length);
  for (const { position } of requests)
    expect((await readRequest(database, position))?.attempts[0]?.calls[0]?.schema).toBeDefined();
});

test('with `capture: metadata` no value, prompt or key is in the log or the store', async () => {
  const path = newFile();
  const proxy = await serve(path, { CALLSIEVE_CAPTURE: 'metadata', CALLSIEVE_REPAIR: 'true' });
  const replies = [
    calling({ sku: 'hush-1', count: 'hush-2' }),
    calling({ sku: 'hush-3', count: '42' }),
    calling('{"sku": hush-4'),
    calling({ query: 'hush-5' }, 'search'),
    calling({}, 'stock_check(sku="hush-6")'),
    { text: '<tool_call>{"name":"stock_check","arguments":{"sku":"hush-7"}}</tool_call>' },
  ];
  for (const reply of replies) {
    proxy.upstream.script(reply);
    await ask(proxy.url, { content: 'hush-8', headers: { authorization: 'Bearer hush-9' } });
  }
  await expect.poll(proxy.counted, SOON).toBe(replies.length);
  await expect.poll(() => proxy.log.filter(({ outcome }) => outcome), SOON).toHaveLength(replies.length);
  await end(proxy.child, 'SIGKILL');
  const stored = readdirSync(dirname(path)).map((name) => readFileSync(join(dirname(path), name), 'latin1'));
  for (const kept of [JSON.stringify(proxy.log), stored.join()]) {
    for (const code of ['wrong_type', 'malformed_arguments', 'unknown_tool', 'leaked_call'])
      expect(kept).toContain(code);
    expect(kept.match(/.{0,80}hush.{0,20}/g)).toBeNull();
  }
});

/** A folder that is a file system of one megabyte, if this user may mount one. */
function smallDisk(): string | undefined {
  const folder = join(dirname(newFile()), 'disk');
  mkdirSync(folder);
  if (spawnSync('mount', ['-t', 'tmpfs', '-o', 'size=1m', 'tmpfs', folder]).status !== 0) return undefined;
  onTestFinished(() => void execFileSync('umount', ['--lazy', folder]));
  return folder;
}

describe('no request fails, and the cause is reported once', () => {
  test('on a full disk', async ({ skip }) => {
    const folder = smallDisk() ?? skip('it needs the right to mount a file system');
    const proxy = await serve(join(folder, 'events.db'));
    await expect.poll(proxy.counted, SOON).toBe(0);
    expect(() => writeFileSync(join(folder, 'ballast'), Buffer.alloc(2 ** 21))).toThrow('ENOSPC');
    await expectOutage(proxy, /disk is full/, () => execFileSync('mount', ['-o', 'remount,size=32m', folder]));
  });

  // Root may write anywhere but on a read-only file system.
  test('in a read-only folder', async ({ skip }) => {
    const isRoot = process.getuid?.() === 0;
    const folder = isRoot
      ? (smallDisk() ?? skip('as root it needs the right to mount a file system'))
      : dirname(newFile());
    const setWritable = (on: boolean) =>
      isRoot
        ? execFileSync('mount', ['-o', on ? 'remount,rw,size=32m' : 'remount,ro', folder])
        : chmodSync(folder, on ? 0o700 : 0o500);
    setWritable(false);
    await expectOutage(await serve(join(folder, 'events.db')), /read-only|permission denied/, () => setWritable(true));
  });

  describePostgres('with PostgreSQL', (server) => {
    test('when it stops', async () => {
      const proxy = await serve(await server().newDatabase());
      await expect.poll(proxy.counted, SOON).toBe(0);
      await server().stop();
      await expectOutage(proxy, /ECONNREFUSED/, server().start);
    });
  });
});

test('a database that never answers does not hold up the shutdown', async () => {
  const silent = createServer().listen(0, '127.0.0.1');
  await once(silent, 'listening');
  onTestFinished(() => void silent.close());
  const proxy = await serve(`postgres://127.0.0.1:${(silent.address() as AddressInfo).port}/events`);
  expect((await ask(proxy.url)).status).toBe(200);
  expect(await end(proxy.child, 'SIGTERM')).toBe(0);
  expect(failures(proxy)).toHaveLength(1);
});

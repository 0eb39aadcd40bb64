import { execFileSync, spawnSync } from 'node:child_process';
import { chmodSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { failures, SOON, serveHere } from './serving.ts';
import { describePostgres, newFile } from './stores.ts';
import { ask } from './traffic.ts';

/** Requests go on through a report of `cause` and the retry after it. Once `restore` has run, every one is stored. */
async function expectOutage(
  proxy: Awaited<ReturnType<typeof serveHere>>,
  cause: RegExp,
  restore: () => unknown,
): Promise<void> {
  const statuses: number[] = [];
  const send = async () => statuses.push((await ask(proxy.url)).status);
  await expect.poll(async () => (await send()) && failures(proxy), SOON).toHaveLength(1);
  const reported = statuses.length;
  await expect.poll(send, { ...SOON, interval: 250 }).toBeGreaterThan(reported + 5);
  await restore();
  await expect.poll(proxy.counted, SOON).toBe(statuses.length);
  expect(new Set(statuses)).toEqual(new Set([200]));
  expect(failures(proxy)).toEqual([expect.stringMatching(cause)]);
}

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
    const proxy = await serveHere(join(folder, 'events.db'));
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
    await expectOutage(await serveHere(join(folder, 'events.db')), /read-only|permission denied/, () =>
      setWritable(true),
    );
  });

  describePostgres('with PostgreSQL', (server) => {
    test('when it stops', async () => {
      const proxy = await serveHere(await server().newDatabase());
      await expect.poll(proxy.counted, SOON).toBe(0);
      await server().stop();
      await expectOutage(proxy, /ECONNREFUSED/, server().start);
    });
  });
});

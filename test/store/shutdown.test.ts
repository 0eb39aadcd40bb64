import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import Libsql from 'libsql';
import { expect, onTestFinished, test } from 'vitest';
import { listRequests } from '../../src/store/requests.ts';
import { end, failures, SOON, serve } from './serving.ts';
import { holding, newFile } from './stores.ts';
import { ask } from './traffic.ts';

test('SIGTERM writes what was still waiting', async () => {
  const path = newFile();
  const { url, child } = await serve(path);
  const { id } = await ask(url);
  expect(await end(child, 'SIGTERM')).toBe(0);
  expect((await listRequests(await holding(path), { limit: 9 })).requests).toMatchObject([
    { requestId: id, outcome: 'retried' },
  ]);
});

async function onSilentServer() {
  const silent = createServer().listen(0, '127.0.0.1');
  await once(silent, 'listening');
  onTestFinished(() => void silent.close());
  return serve(`postgres://127.0.0.1:${(silent.address() as AddressInfo).port}/events`);
}

async function onLockedFile() {
  const path = newFile();
  const proxy = await serve(path);
  await expect.poll(proxy.counted, SOON).toBe(0);
  const other = new Libsql(path, { timeout: 5000 });
  other.exec('begin immediate');
  onTestFinished(() => void other.close());
  return proxy;
}

// Each of these waits out the store's time to close, so they share one test.
test('neither a database that never answers nor a locked file holds up or aborts the shutdown', async () => {
  await Promise.all(
    [onSilentServer, onLockedFile].map(async (start) => {
      const proxy = await start();
      expect((await ask(proxy.url)).status).toBe(200);
      expect(await end(proxy.child, 'SIGTERM'), start.name).toBe(0);
      expect(failures(proxy)).toHaveLength(1);
      expect(JSON.stringify(proxy.log)).not.toContain('panic');
    }),
  );
});

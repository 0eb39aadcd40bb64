import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import sql from 'sql-template-tag';
import { expect, test } from 'vitest';
import { readOverview } from '../../src/store/overview.ts';
import { listRequests, readRequest } from '../../src/store/requests.ts';
import { end, SOON, serve } from './serving.ts';
import { holding, newFile } from './stores.ts';
import { ask, calling, wrongAtFirst } from './traffic.ts';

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

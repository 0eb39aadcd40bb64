import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import Libsql from 'libsql';
import sql from 'sql-template-tag';
import { expect, test } from 'vitest';
import { readOverview } from '../../src/store/overview.ts';
import { listRequests } from '../../src/store/requests.ts';
import { openStore, type Store } from '../../src/store/store.ts';
import { writeBatch } from '../../src/store/write.ts';
import { faulty, passed, retried } from './events.ts';
import { batchOf, describeBoth, describePostgres, holding, newFile, open, RETENTION } from './stores.ts';

const SOON = { timeout: 20_000 };

const counted = (store: Store) => expect.poll(async () => (await store.overview({})).total.requests, SOON);

describeBoth((newLocation) => {
  test('events are written soon after they come, and on close', async () => {
    const location = await newLocation();
    const { store, notices } = open(location);
    expect((await store.list({ limit: 9 })).requests).toEqual([]);
    store.emit(retried({ requestId: 'first' }));
    await counted(store).toBe(1);
    store.emit(retried({ requestId: 'second' }));
    store.emit(passed());
    await store.close();
    const again = open(location).store;
    expect((await again.list({ limit: 9 })).requests).toMatchObject([{ requestId: 'second' }, { requestId: 'first' }]);
    await counted(again).toBe(3);
    expect(notices).toEqual([]);
  });

  test('replicas that start together on an empty store lose and repeat nothing', async () => {
    const location = await newLocation();
    const replicas = [1, 2, 3, 4].map(() => open(location));
    await Promise.all(
      replicas.map(async ({ store }) => {
        for (let round = 0; round < 20; round++) {
          for (const event of [retried(), passed()]) store.emit(event);
          await store.list({ limit: 1 }).catch(() => {});
        }
        await store.close();
      }),
    );
    const database = await holding(location);
    expect((await readOverview(database, {})).total).toMatchObject({ requests: 160, faulty: 80 });
    expect((await listRequests(database, { limit: 500 })).requests).toHaveLength(80);
    expect(replicas.flatMap(({ notices }) => notices)).toEqual([]);
  });

  test('a batch that is sent again counts once', async () => {
    const database = await holding(await newLocation());
    const batch = batchOf([retried(), passed()]);
    await writeBatch(database, batch);
    await writeBatch(database, batch);
    expect((await readOverview(database, {})).total.requests).toBe(2);
    expect((await listRequests(database, { limit: 9 })).requests).toHaveLength(1);
  });

  test('a store of a newer format is refused, and nothing in it changes', async () => {
    const location = await newLocation();
    const database = await holding(location, [retried()]);
    await database.write((transaction) => transaction.run(sql`update callsieve_store set version = 99`));
    const contents = () =>
      Promise.all([sql`select * from callsieve_store`, sql`select * from callsieve_counts`].map(database.all));
    const before = await contents();
    const { store, notices } = open(location, { days: 1e-9, megabytes: 1 });
    store.emit(retried());
    await expect(store.list({ limit: 9 })).rejects.toThrow('format version 99');
    await store.close();
    expect(notices).toEqual([{ event: 'store_failed', message: expect.stringContaining('upgrade callsieve') }]);
    expect(await contents()).toEqual(before);
  });
});

test('only the owner can read the folder and the files', async () => {
  const path = join(dirname(newFile()), 'new', 'a b?#%.db');
  const { store } = open(path);
  store.emit(retried());
  await counted(store).toBe(1);
  const mode = (name: string) => (statSync(join(dirname(path), name)).mode & 0o777).toString(8);
  expect(['.', ...readdirSync(dirname(path))].map(mode)).toEqual(['700', '600', '600', '600']);
});

test('after a clean close the one file holds everything', async () => {
  const [path, copy] = [newFile(), newFile()];
  const { store } = open(path);
  store.emit(retried());
  await store.close();
  writeFileSync(copy, readFileSync(path));
  await counted(open(copy).store).toBe(1);
});

test.each([
  ['the file', (path: string) => path],
  ['its folder', dirname],
])('if %s is deleted, a new store is begun', async (_, pick) => {
  const path = newFile();
  const { store, notices } = open(path);
  store.emit(retried());
  await counted(store).toBe(1);
  rmSync(pick(path), { recursive: true });
  store.emit(retried({ requestId: 'after' }));
  await store.close();
  expect((await open(path).store.list({ limit: 9 })).requests).toMatchObject([{ requestId: 'after' }]);
  expect(notices).toEqual([]);
});

test.each([
  ['not a database', (path: string) => writeFileSync(path, 'Dear diary, '.repeat(100))],
  ["another program's database", (path: string) => new Libsql(path).exec('create table notes (text)')],
])('a file that is %s is left as it is', async (cause, make) => {
  const path = newFile();
  make(path);
  const digest = () => createHash('sha256').update(readFileSync(path)).digest('hex');
  const before = digest();
  const { store, notices } = open(path);
  await store.close();
  expect(notices).toMatchObject([{ message: expect.stringContaining(cause) }]);
  expect(digest()).toBe(before);
});

test('while it cannot write, it keeps what fits and counts the rest', async () => {
  const path = newFile();
  mkdirSync(path);
  const { store, notices } = open(path);
  await expect.poll(() => notices, SOON).toHaveLength(1);
  const large = faulty({ arguments: 'x'.repeat(200_000) });
  for (let index = 0; index < 500; index++) store.emit(retried({}, large));
  rmSync(path, { recursive: true });
  await counted(store).toBe(500);
  expect((await store.list({ limit: 500 })).requests).toHaveLength(42);
  expect(notices).toHaveLength(1);
});

test('with `store: false` nothing is kept', async () => {
  const store = openStore({ store: false, retention: RETENTION }, () => {});
  store.emit(retried());
  await expect(store.overview({})).rejects.toThrow('`store` is false');
  expect(existsSync('false')).toBe(false);
});

describePostgres('a PostgreSQL', (server) => {
  test('that cannot hold all text is refused from the start', async () => {
    const { notices } = open(await server().newDatabase('LATIN1'));
    await expect.poll(() => notices, SOON).toMatchObject([{ message: expect.stringContaining('UTF8 is needed') }]);
  });

  test('that stops is reported once for each outage, without its password, and then gets what waited', async () => {
    const { store, notices } = open(await server().newDatabase());
    for (const outage of [1, 2]) {
      await counted(store).toBe(2 * (outage - 1));
      await server().stop();
      store.emit(retried());
      await expect.poll(() => notices, SOON).toHaveLength(outage);
      store.emit(passed());
      await server().start();
      await expect.poll(() => store.failure, SOON).toBeUndefined();
    }
    await counted(store).toBe(4);
    expect(notices.map(({ event }) => event)).toEqual(['store_failed', 'store_failed']);
    expect(JSON.stringify(notices)).not.toContain('db-secret');
  });
});

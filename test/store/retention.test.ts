import { randomBytes } from 'node:crypto';
import { statSync } from 'node:fs';
import sql, { raw } from 'sql-template-tag';
import { expect, test } from 'vitest';
import { DAY, MINUTE } from '../../src/store/buckets.ts';
import type { Database } from '../../src/store/database.ts';
import { readOverview } from '../../src/store/overview.ts';
import { prune, type Retention } from '../../src/store/prune.ts';
import { findRequests, listRequests } from '../../src/store/requests.ts';
import { ago, faulty, passed, retried, STOCK_SCHEMA } from './events.ts';
import { describeBoth, holding, newFile, open, RETENTION } from './stores.ts';

async function pruneAll(database: Database, retention: Retention, now?: number): Promise<void> {
  while (await prune(database, retention, now));
}

const rowsIn = async (database: Database, table: string) =>
  (await database.all(sql`select count(*) as count from ${raw(`callsieve_${table}`)}`))[0]?.count;

const bulky = (index: number) =>
  retried({ requestId: `r${index}` }, faulty({ arguments: randomBytes(2500).toString('hex') }));

describeBoth((newLocation) => {
  test('what is too old goes, with the schemas that only it used', async () => {
    const location = await newLocation();
    await holding(location, [retried(ago(9 * DAY)), retried(ago(9 * DAY), faulty({ schema: { title: 'old' } }))]);
    const database = await holding(location, [retried({ requestId: 'new' })]);
    await pruneAll(database, { ...RETENTION, days: 7 });
    expect((await listRequests(database, { limit: 9 })).requests).toMatchObject([{ requestId: 'new' }]);
    expect((await findRequests(database, 'new'))[0]?.attempts[0]?.calls[0]?.schema).toEqual(STOCK_SCHEMA);
    expect((await readOverview(database, {})).total.requests).toBe(1);
    expect(await rowsIn(database, 'schemas')).toBe(1);

    await pruneAll(database, RETENTION, Date.now() + 40 * DAY);
    for (const table of ['requests', 'faults', 'schemas', 'counts', 'writers'])
      expect(await rowsIn(database, table)).toBe(0);
  });

  test('over the size, replicas that prune together drop the oldest requests and keep their counts', async () => {
    const location = await newLocation();
    const database = await holding(
      location,
      Array.from({ length: 1000 }, (_, index) => bulky(index)),
    );
    const replicas = [1, 2].map(() => open(location, { ...RETENTION, megabytes: 2 }));
    await expect.poll(() => rowsIn(database, 'requests'), { timeout: 20_000 }).toBeLessThan(400);
    await Promise.all(replicas.map(({ store }) => store.close()));
    const { requests } = await listRequests(database, { limit: 1000 });
    expect(requests.length).toBeGreaterThan(200);
    expect(requests.map(({ requestId }) => requestId)).toEqual(requests.map((_, index) => `r${999 - index}`));
    expect((await readOverview(database, {})).total.faulty).toBe(1000);
    expect(replicas.flatMap(({ notices }) => notices)).toEqual([]);
  });

  test('counts that would crowd out requests lose their finest buckets, and totals stay right', async () => {
    const busy = Array.from({ length: 9000 }, (_, index) =>
      passed({ label: `l${index % 100}`, ...ago(Math.floor(index / 100) * MINUTE) }),
    );
    const database = await holding(await newLocation(), [retried(), ...busy]);
    await pruneAll(database, { ...RETENTION, megabytes: 0.6 });
    expect(await rowsIn(database, 'requests')).toBe(1);
    expect(await readOverview(database, {})).toMatchObject({ span: 15 * MINUTE, total: { requests: 9001 } });
  });
});

test('the SQLite file itself stays within the size', async () => {
  const path = newFile();
  const database = await holding(
    path,
    Array.from({ length: 1000 }, (_, index) => bulky(index)),
  );
  await pruneAll(database, { ...RETENTION, megabytes: 2 });
  await database.all(sql`pragma wal_checkpoint(truncate)`);
  expect(statSync(path).size).toBeLessThanOrEqual(2 * 2 ** 20);
});

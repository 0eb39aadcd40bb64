import { readFileSync } from 'node:fs';
import { raw } from 'sql-template-tag';
import { expect, onTestFinished, test } from 'vitest';
import { FORMAT_VERSION, readState } from '../../src/store/format.ts';
import { openDatabase } from '../../src/store/open-database.ts';
import { readOverview } from '../../src/store/overview.ts';
import { findRequests, listRequests } from '../../src/store/requests.ts';
import { writeBatch } from '../../src/store/write.ts';
import { retried, STOCK_SCHEMA } from './events.ts';
import { batchOf, describeBoth } from './stores.ts';

const VERSION_1 = readFileSync(new URL('version-1.sql', import.meta.url), 'utf8');

describeBoth((newLocation) => {
  test('a version 1 store opens whole, and takes new events', async () => {
    const database = await openDatabase(await newLocation(), 'write');
    onTestFinished(() => database.close());
    await database.write(async ({ run, dialect }) => {
      const dump = VERSION_1.replaceAll('without rowid', dialect.clustered);
      for (const statement of dump.split(/;\r?\n/).filter(Boolean)) await run(raw(statement));
    });
    await writeBatch(database, batchOf([retried({ requestId: 'second', label: 'checkout' })]));

    expect((await readState(database)).version).toBe(FORMAT_VERSION);
    expect((await listRequests(database, { tool: 'stock_check', path: '/count', limit: 9 })).requests).toMatchObject([
      { requestId: 'second' },
      { requestId: 'first', at: Date.UTC(2027, 0, 1, 12), model: 'small', label: 'checkout', outcome: 'retried' },
    ]);
    expect((await findRequests(database, 'first'))[0]?.attempts).toMatchObject([
      { calls: [{ arguments: '{"sku":"A-1","count":"42"}', schema: STOCK_SCHEMA }], faults: [{ code: 'wrong_type' }] },
      { calls: [{ arguments: '{"sku":"A-1","count":42}' }], faults: [] },
    ]);
    const { problems } = await readOverview(database, { label: 'checkout' }, Date.UTC(2100, 0));
    expect(problems).toMatchObject([{ path: '/count', replies: 3, faulty: 2, retried: 2, retryTokens: 240 }]);
  });
});

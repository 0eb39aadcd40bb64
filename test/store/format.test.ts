// `written-by-0.1.0/` holds a SQLite file and a dump of a PostgreSQL database that release 0.1.0 wrote, each with what
// its `stats --json` and `logs --json` printed. They must never change: every later release has to open them whole.
import { spawnSync } from 'node:child_process';
import { copyFileSync, readFileSync } from 'node:fs';
import pg from 'pg';
import { describe, expect, onTestFinished, test } from 'vitest';
import { describeFailures, describeRemedies, ratesOf } from '../../src/inspector/rates.ts';
import { viewRequest } from '../../src/inspector/request-view.ts';
import type { Database } from '../../src/store/database.ts';
import { FORMAT_VERSION, readState } from '../../src/store/format.ts';
import { openDatabase } from '../../src/store/open-database.ts';
import { readOverview } from '../../src/store/overview.ts';
import { findRequests, listRequests, readRequest } from '../../src/store/requests.ts';
import { writeBatch } from '../../src/store/write.ts';
import { BIN } from '../support/proxy.ts';
import { retried } from './events.ts';
import { batchOf, describePostgres, newFile } from './stores.ts';

const fixture = (name: string) => new URL(`written-by-0.1.0/${name}`, import.meta.url);

function testsOn(name: string, newCopy: () => Promise<string>): void {
  const [stats, ...requests] = readFileSync(fixture(`${name}-output.jsonl`), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

  async function open(location: string, access: 'read' | 'write'): Promise<Database> {
    const database = await openDatabase(location, access);
    onTestFinished(() => database.close());
    return database;
  }

  async function expectWhole(database: Database): Promise<void> {
    const listed = await listRequests(database, { label: 'checkout', agent: '(none)', after: 0, limit: 9 });
    expect(await Promise.all(listed.requests.map(({ position }) => readRequest(database, position)))).toEqual(requests);

    const overview = await readOverview(database, {}, stats.until);
    const { total, failures, invented } = overview;
    expect({ ...total, ...ratesOf(total) }).toMatchObject(stats.total);
    for (const list of ['problems', 'models', 'labels', 'tools', 'faults'] as const)
      expect(overview[list].map((row) => ({ ...row, ...ratesOf(row) }))).toMatchObject(stats[list]);
    expect(invented).toEqual([{ name: 'search', requests: 1 }]);
    expect(describeFailures(failures)).toEqual(['1 failed for another or unknown cause']);
    expect(describeRemedies(total)).toEqual(
      expect.arrayContaining(['a retry fixes ≤75% (3 of 4)', '3 from release 0.1.0 may have ended in an answer']),
    );
  }

  test('it is read whole without being changed', async () => {
    const location = await newCopy();
    const database = await open(location, 'read');
    await expectWhole(database);
    const { stdout } = spawnSync(process.execPath, [BIN, 'logs', '--store', location], { encoding: 'utf8' });
    for (const { requestId } of requests) expect(stdout).toContain(requestId);
    expect((await readState(database)).version).toBe(1);
  });

  test('replicas migrate it once, lose nothing, and add to it', async () => {
    const location = await newCopy();
    const [database, other] = [await open(location, 'write'), await open(location, 'write')];
    await Promise.all([database, other].map((replica) => writeBatch(replica, batchOf([]))));
    expect((await readState(database)).version).toBe(FORMAT_VERSION);
    await expectWhole(database);

    const added = retried({ requestId: 'new', label: 'checkout', agent: 'pi', startedAt: stats.since });
    await writeBatch(database, batchOf([added]), stats.until);
    expect((await readOverview(database, {}, stats.until)).total).toMatchObject({ requests: 8, retried: 4 });
    expect((await listRequests(database, { agent: 'pi', limit: 9 })).requests).toMatchObject([{ requestId: 'new' }]);
  });

  test('its requests show what the client got', async () => {
    const database = await open(await newCopy(), 'read');
    const found = await Promise.all(requests.map(({ requestId }) => findRequests(database, requestId)));
    expect(found.flat().map((request) => viewRequest(request).ending)).toEqual([
      'The client got attempt 2, which was valid.',
      'The client got attempt 2, a plain answer with no call.',
      'The client got attempt 2, which was valid.',
      'The client got attempt 1 with its faults, as the settings ask.',
    ]);
  });
}

describe('a SQLite store of release 0.1.0', () =>
  testsOn('sqlite', async () => {
    const path = newFile();
    copyFileSync(fixture('sqlite.db'), path);
    return path;
  }));

describePostgres('a PostgreSQL store of release 0.1.0', (server) =>
  testsOn('postgres', async () => {
    const url = await server().newDatabase();
    const client = new pg.Client(url);
    await client.connect();
    await client.query(readFileSync(fixture('postgres.sql'), 'utf8')).finally(() => client.end());
    return url;
  }),
);

import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { beforeAll, describe, onTestFinished } from 'vitest';
import type { Notice, RequestDone } from '../../src/core/events.ts';
import type { Database } from '../../src/store/database.ts';
import { openDatabase } from '../../src/store/open-database.ts';
import { openStore } from '../../src/store/store.ts';
import { writeBatch } from '../../src/store/write.ts';
import { WriteBuffer } from '../../src/store/write-buffer.ts';
import { hasPostgres, type Postgres, startPostgres } from '../support/postgres.ts';

export const RETENTION = { days: 30, megabytes: 100 };

/** A path at which nothing is yet, in a folder that goes when the test ends. */
export function newFile(): string {
  const folder = mkdtempSync(join(tmpdir(), 'callsieve-store-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return join(folder, 'events.db');
}

export function describePostgres(title: string, tests: (server: () => Postgres) => void): void {
  describe.skipIf(!hasPostgres)(title, () => {
    let server: Postgres;
    beforeAll(async () => {
      server = await startPostgres();
      return server.close;
    });
    tests(() => server);
  });
}

/** Runs the same tests on SQLite and on PostgreSQL. */
export function describeBoth(tests: (newLocation: () => Promise<string>) => void): void {
  describe('SQLite', () => tests(async () => newFile()));
  describePostgres('PostgreSQL', (server) => tests(() => server().newDatabase()));
}

/** The store as the proxy opens it, with what it reports. */
export function open(location: string, retention = RETENTION) {
  const notices: Notice[] = [];
  const store = openStore({ store: location, retention }, (notice) => notices.push(notice));
  onTestFinished(() => store.close());
  return { store, notices };
}

export function batchOf(events: RequestDone[]) {
  const pending = new WriteBuffer();
  for (const event of events) pending.add(event);
  return pending.take();
}

/** A database on this thread that holds `events`. */
export async function holding(location: string, events: RequestDone[] = []): Promise<Database> {
  const database = await openDatabase(location, 'write');
  onTestFinished(() => database.close());
  await writeBatch(database, batchOf(events));
  return database;
}

import sql, { type Sql } from 'sql-template-tag';
import type { Settings } from '../config/settings.ts';
import { bucketOf, DAY, oldestBucketKept, SPANS } from './buckets.ts';
import { BYTES_PER_COUNT, type Database, type Transaction } from './database.ts';
import { migrate } from './format.ts';

export type Retention = Settings['retention'];

const MEGABYTE = 2 ** 20;

/** Each step is short, because every other writer waits for it. */
const STEP = { requests: 2000, characters: 4 * MEGABYTE };
/** Counts are kept longer than the requests that they count, but may take only this share of the size limit. */
const COUNTS_SHARE = 0.5;

async function oldestPosition(transaction: Transaction): Promise<number | undefined> {
  const [oldest] = await transaction.all<{ position: number }>(
    sql`select position from callsieve_requests order by position limit 1`,
  );
  return oldest?.position;
}

async function dropRequests(transaction: Transaction, which: Sql): Promise<void> {
  await transaction.run(sql`delete from callsieve_faults where position in (${which})`);
  await transaction.run(sql`delete from callsieve_requests where position in (${which})`);
  const oldest = (await oldestPosition(transaction)) ?? Number.MAX_SAFE_INTEGER;
  await transaction.run(sql`delete from callsieve_schemas where position < ${oldest}`);
}

async function dropExpired(transaction: Transaction, cutoff: number): Promise<boolean> {
  const expired = sql`
    select position from callsieve_requests where at < ${cutoff} order by at, position limit ${STEP.requests}`;
  if ((await transaction.all(expired)).length === 0) return false;
  await dropRequests(transaction, expired);
  return true;
}

/** Deletes the oldest counts of the shortest span. Queries for that time then use a longer span. */
async function thinCounts(transaction: Transaction, limit: number): Promise<boolean> {
  const spans = await transaction.all<{ span: number; size: number; oldest: number; newest: number }>(sql`
    select span, count(*) * ${BYTES_PER_COUNT} as size, min(bucket) as oldest, max(bucket) as newest
    from callsieve_counts group by span order by span`);
  const [finest] = spans;
  if (!finest || spans.reduce((sum, { size }) => sum + size, 0) <= limit * COUNTS_SHARE) return false;
  const last = finest.oldest + Math.floor((finest.newest - finest.oldest) / 4);
  await transaction.run(sql`delete from callsieve_counts where span = ${finest.span} and bucket <= ${last}`);
  return true;
}

async function dropExcess(transaction: Transaction, limit: number): Promise<boolean> {
  const excess = (await transaction.size()) - limit;
  if (excess <= 0) return false;
  if (await thinCounts(transaction, limit)) return true;
  const oldest = await oldestPosition(transaction);
  if (oldest === undefined) return false;
  // A request takes up to twice its length on disk.
  const last = oldest + Math.ceil(Math.min(excess / 2 + limit / 100, STEP.characters));
  await dropRequests(transaction, sql`select position from callsieve_requests where position <= ${last}`);
  return true;
}

/** Deletes a small part of what exceeds the limits, oldest first. Returns false once the store is within them. */
export function prune(database: Database, { days, megabytes }: Retention, now = Date.now()): Promise<boolean> {
  return database.write(async (transaction) => {
    await migrate(transaction);
    const cutoff = Math.max(0, Math.round(now - days * DAY));
    if (await dropExpired(transaction, cutoff)) return true;
    for (const span of SPANS) {
      const first = Math.max(oldestBucketKept(span, now), bucketOf(cutoff, DAY));
      await transaction.run(sql`delete from callsieve_counts where span = ${span} and bucket < ${first}`);
    }
    await transaction.run(sql`delete from callsieve_writers where at < ${now - 30 * DAY}`);
    return dropExcess(transaction, megabytes * MEGABYTE);
  });
}

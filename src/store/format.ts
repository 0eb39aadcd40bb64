import sql, { raw } from 'sql-template-tag';
import type { Queries, Transaction } from './database.ts';

/**
 * The rows of version 1 in the columns of version 2. Version 1 recorded neither why a request failed, nor whether a
 * retry ended in a call.
 */
export const VERSION_1_AS_2 = {
  counts: `span, level, label, bucket, model, '(none)' as agent, '' as strategies, tool, code, path, latest,
    requests, replies, answers, tokens, ms, requests - replies as failed,
    faulty, repaired, retried, exhausted, refused, repairable, "retryTokens", "retryMs",
    0 as "repairedToAnswer", 0 as "retriedToAnswer", 0 as "retriedToEmpty", retried as "retriedToUnknown",
    0 as "handedBack", 0 as suspected, 0 as "suspectedToCall", 0 as "suspectedToAnswer"`,
  faults: `*, '(none)' as agent, '' as conversation, '' as ending`,
};

/** Each migration upgrades a store by one version. A migration that has been released must never change. */
const MIGRATIONS: ((dialect: Transaction['dialect']) => string[])[] = [
  ({ bytewiseText: text, rowKey, clustered }) => [
    'create table callsieve_store (version integer not null, position bigint not null)',
    'insert into callsieve_store values (0, 0)',
    `create table callsieve_writers (writer ${text} primary key, batch bigint not null, at bigint not null)`,
    `create table callsieve_schemas (hash ${text} primary key, position bigint not null, schema text not null)`,
    'create index callsieve_schemas_position on callsieve_schemas (position)',
    `create table callsieve_requests (
      position ${rowKey} primary key, id ${text} not null, at bigint not null,
      summary text not null, event text not null)`,
    'create index callsieve_requests_id on callsieve_requests (id)',
    'create index callsieve_requests_at on callsieve_requests (at)',
    `create table callsieve_faults (
      position bigint, number integer, at bigint not null, outcome ${text} not null, code ${text} not null,
      tool ${text} not null, model ${text} not null, label ${text} not null, path ${text} not null,
      primary key (position, number)) ${clustered}`,
    `create table callsieve_counts (
      span integer, level ${text}, label ${text}, bucket bigint, model ${text}, tool ${text}, code ${text}, path ${text},
      latest bigint, requests bigint, replies bigint, answers bigint, tokens bigint, ms bigint, faulty bigint,
      repaired bigint, retried bigint, exhausted bigint, refused bigint, repairable bigint,
      "retryTokens" bigint, "retryMs" bigint,
      primary key (span, level, label, bucket, model, tool, code, path)) ${clustered}`,
  ],
  ({ bytewiseText: text, clustered }) => [
    `alter table callsieve_faults add column agent ${text} not null default '(none)'`,
    `alter table callsieve_faults add column conversation ${text} not null default ''`,
    `alter table callsieve_faults add column ending ${text} not null default ''`,
    `create index callsieve_faults_invented on callsieve_faults (at, tool, model, label, agent, code)
      where code = 'unknown_tool'`,
    // The primary key grows, and SQLite can change one only by copying the table.
    'alter table callsieve_counts rename to callsieve_counts_1',
    `create table callsieve_counts (
      span integer, level ${text}, label ${text}, bucket bigint, model ${text}, agent ${text}, strategies ${text},
      tool ${text}, code ${text}, path ${text}, latest bigint,
      requests bigint, replies bigint, answers bigint, tokens bigint, ms bigint, failed bigint,
      faulty bigint, repaired bigint, retried bigint, exhausted bigint, refused bigint, repairable bigint,
      "retryTokens" bigint, "retryMs" bigint,
      "repairedToAnswer" bigint, "retriedToAnswer" bigint, "retriedToEmpty" bigint, "retriedToUnknown" bigint,
      "handedBack" bigint, suspected bigint, "suspectedToCall" bigint, "suspectedToAnswer" bigint,
      primary key (span, level, label, bucket, model, agent, strategies, tool, code, path)) ${clustered}`,
    `insert into callsieve_counts select ${VERSION_1_AS_2.counts} from callsieve_counts_1`,
    'drop table callsieve_counts_1',
  ],
];

export const FORMAT_VERSION = MIGRATIONS.length;

export interface StoreState {
  /** The version is 0 if the store has not been created yet. */
  version: number;
  /**
   * The total length, in characters, of all requests ever written. A request's position is this total just after it was
   * added. Positions therefore grow in the order of commits, and the difference between two is a size.
   */
  position: number;
}

export async function readState(queries: Queries): Promise<StoreState> {
  const exists = (await queries.tables()).includes('callsieve_store');
  const [state = { version: 0, position: 0 }] = exists
    ? await queries.all<StoreState>(sql`select * from callsieve_store`)
    : [];
  if (state.version <= FORMAT_VERSION) return state;
  throw new Error(
    `it has format version ${state.version}, and this callsieve knows only up to ${FORMAT_VERSION}: upgrade callsieve, or name another store`,
  );
}

/** Runs before every write, because a newer replica may migrate a shared store at any time. */
export async function migrate(transaction: Transaction): Promise<StoreState> {
  const { version, position } = await readState(transaction);
  if (version < FORMAT_VERSION) {
    for (const statement of MIGRATIONS.slice(version).flatMap((migration) => migration(transaction.dialect)))
      await transaction.run(raw(statement));
    await transaction.run(sql`update callsieve_store set version = ${FORMAT_VERSION}`);
  }
  return { version: FORMAT_VERSION, position };
}

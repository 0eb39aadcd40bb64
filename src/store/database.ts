import type { Sql } from 'sql-template-tag';

export type Row = Record<string, string | number>;

export interface Queries {
  all<Result = Row>(query: Sql): Promise<Result[]>;
  tables(): Promise<string[]>;
}

export interface Transaction extends Queries {
  /** The words that a table's definition needs in this database. */
  readonly dialect: { bytewiseText: string; rowKey: string; clustered: string };
  run(statement: Sql): Promise<void>;
  /** The rows all have the same keys, which name the columns. */
  insert(table: string, rows: Row[], onConflict?: string): Promise<void>;
  /** The bytes that retention holds to its limit. */
  size(): Promise<number>;
}

/** All that differs between SQLite and PostgreSQL. Nothing is opened before its first use, or stays broken. */
export interface Database extends Queries {
  /** Runs `work` in a transaction, while every other writer of the store waits. */
  write<Result>(work: (transaction: Transaction) => Promise<Result>): Promise<Result>;
  close(): Promise<void>;
}

/** About what one row of counts holds. */
export const BYTES_PER_COUNT = 150;

export const quoted = (columns: readonly string[]): string => columns.map((column) => `"${column}"`).join(', ');

export const isPostgres = (location: string): boolean => /^postgres(ql)?:\/\//i.test(location);

/** The location without credentials, for messages. */
export function describeLocation(location: string): string {
  if (!isPostgres(location)) return location;
  if (!URL.canParse(location)) return 'PostgreSQL';
  const { protocol, host, pathname } = new URL(location);
  return `${protocol}//${host}${pathname}`;
}

/** Only the driver that is needed is loaded. With `access` of `read`, nothing is ever created or changed. */
export async function openDatabase(location: string, access: 'read' | 'write'): Promise<Database> {
  return isPostgres(location)
    ? (await import('./postgres.ts')).openPostgres(location)
    : (await import('./sqlite.ts')).openSqlite(location, access);
}

/** A connection that was refused at several addresses has no message of its own. */
export function explain(error: unknown): string {
  if (error instanceof AggregateError) return explain(error.errors[0]);
  return error instanceof Error ? error.message : String(error);
}

import type { Sql } from 'sql-template-tag';

export type Row = Record<string, string | number>;

export interface Queries {
  all<Result = Row>(query: Sql): Promise<Result[]>;
  tables(): Promise<string[]>;
}

export interface Transaction extends Queries {
  /** The SQL for the parts of a table's definition that differ between the databases. */
  readonly dialect: { bytewiseText: string; rowKey: string; clustered: string };
  run(statement: Sql): Promise<void>;
  /** The rows all have the same keys, which name the columns. */
  insert(table: string, rows: Row[], onConflict?: string): Promise<void>;
  /** The size in bytes that is compared with `retention.megabytes`. */
  size(): Promise<number>;
}

/**
 * Hides the differences between SQLite and PostgreSQL. A connection is opened on first use, and opened again after a
 * failure.
 */
export interface Database extends Queries {
  /** Runs `work` in a transaction, while every other writer of the store waits. */
  write<Result>(work: (transaction: Transaction) => Promise<Result>): Promise<Result>;
  close(): Promise<void>;
}

/** The approximate size of one row of counts. */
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

/**
 * The message of an error. A connection that was refused at several addresses has none of its own, so the first
 * refusal's is used.
 */
export function errorMessage(error: unknown): string {
  if (error instanceof AggregateError) return errorMessage(error.errors[0]);
  return error instanceof Error ? error.message : String(error);
}

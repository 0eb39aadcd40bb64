// What the store's thread can be asked to do, and the messages that carry a call and its result.
import type { Database } from './database.ts';
import type { Scope } from './filter.ts';
import { readOverview } from './overview.ts';
import { prune, type Retention } from './prune.ts';
import { findRequests, type ListQuery, listRequests } from './requests.ts';
import { writeBatch } from './write.ts';
import type { Batch } from './write-buffer.ts';

export const operationsOn = (database: Database) => ({
  write: (batch: Batch) => writeBatch(database, batch),
  prune: (retention: Retention) => prune(database, retention),
  list: (query: ListQuery) => listRequests(database, query),
  find: (id: string) => findRequests(database, id),
  overview: (scope: Scope) => readOverview(database, scope),
  close: (_: undefined) => database.close(),
});

export type Operations = ReturnType<typeof operationsOn>;

export interface OperationCall {
  id: number;
  operation: keyof Operations;
  input: unknown;
}

export interface OperationResult {
  id: number;
  /** The result is sent as JSON, because a structured clone would not keep a schema's big numbers. */
  result?: string;
  error?: string;
}

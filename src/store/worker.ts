// The store's own thread. SQLite blocks while it works, and here that stalls no request.

import { parentPort, workerData } from 'node:worker_threads';
import { stringifyExact } from '../util/json/exact.ts';
import { explain, openDatabase } from './database.ts';
import type { Scope } from './filter.ts';
import { readOverview } from './overview.ts';
import type { Batch } from './pending.ts';
import { prune, type Retention } from './prune.ts';
import { findRequests, type ListQuery, listRequests } from './requests.ts';
import type { Answer, Question } from './thread.ts';
import { writeBatch } from './write.ts';

const database = await openDatabase(workerData, 'write');

const operations = {
  write: (batch: Batch) => writeBatch(database, batch),
  prune: (retention: Retention) => prune(database, retention),
  list: (query: ListQuery) => listRequests(database, query),
  find: (id: string) => findRequests(database, id),
  overview: (scope: Scope) => readOverview(database, scope),
  close: (_: undefined) => database.close(),
};

export type Operations = typeof operations;

parentPort?.on('message', async ({ id, operation, input }: Question) => {
  const answer: Answer = await operations[operation](input as never).then(
    (result) => ({ id, result: stringifyExact(result ?? null) }),
    (error: unknown) => ({ id, error: explain(error) }),
  );
  parentPort?.postMessage(answer);
});

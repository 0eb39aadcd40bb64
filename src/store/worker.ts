// The entry point of the store's thread. SQLite blocks while it works, and on this thread that stalls no request.
import { parentPort, workerData } from 'node:worker_threads';
import { stringifyExact } from '../util/json/exact.ts';
import { errorMessage } from './database.ts';
import { openDatabase } from './open-database.ts';
import { type OperationCall, type OperationResult, operationsOn } from './operations.ts';

// This file is bundled as CommonJS (scripts/bundle.js), which has no `await` at the top level.
const opened = openDatabase(workerData, 'write').then(operationsOn);

parentPort?.on('message', async (call: OperationCall | 'stop') => {
  // In a worker this ends only the thread.
  if (call === 'stop') process.exit();
  const { id, operation, input } = call;
  const operations = await opened;
  const message: OperationResult = await operations[operation](input as never).then(
    (result) => ({ id, result: stringifyExact(result ?? null) }),
    (error: unknown) => ({ id, error: errorMessage(error) }),
  );
  parentPort?.postMessage(message);
});

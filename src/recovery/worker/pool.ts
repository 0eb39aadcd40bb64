import { Tinypool } from 'tinypool';
import { LIMITS } from '../../core/limits.ts';
import { LimitError } from '../../validation/work.ts';
import type { Job, TaskInput, TaskName, TaskResult } from './tasks.ts';

/**
 * A worker thread cannot run TypeScript, so this names the built file even when this module runs from source. The tests
 * rebuild it whenever a source file has changed (test/support/global-setup.ts).
 */
const TASKS_FILE = new URL('../../../dist/recovery/worker/tasks.js', import.meta.url).href;

const IDLE_MS = 30_000;
const WATCH_MS = 1000;

/** Threads start on first need and end when idle, and an idle thread does not keep the process alive. */
const newPool = (maxThreads: number) =>
  new Tinypool({ filename: TASKS_FILE, minThreads: 0, maxThreads, idleTimeout: IDLE_MS });

/**
 * A task first gets a tenth of the limits, which is enough for nearly any large call. One that needs more starts again
 * in a queue of its own, so that tasks which run to the limit cannot keep the others waiting for long.
 */
const QUEUES = [
  { share: 1 / 10, pool: newPool(2) },
  { share: 1, pool: newPool(1) },
];

function cpuSeconds(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}

/**
 * Runs the job, and stops its thread once it has taken too much processor time, which does not pass while the process is
 * paused or waits for a core. Node 20 cannot tell one thread's time, so that of the whole process is used.
 */
async function runWatched(pool: Tinypool, job: Omit<Job, 'hasStarted'>): Promise<{ result: unknown } | undefined> {
  const hasStarted = new Int32Array(new SharedArrayBuffer(4));
  const stop = new AbortController();
  let cpuAtStart: number | undefined;
  const watch = setInterval(() => {
    if (Atomics.load(hasStarted, 0) === 0) return;
    cpuAtStart ??= cpuSeconds();
    if (cpuSeconds() - cpuAtStart > LIMITS.workerCpuSeconds) stop.abort();
  }, WATCH_MS);
  try {
    return await pool.run({ ...job, hasStarted }, { signal: stop.signal });
  } catch (error) {
    if (stop.signal.aborted)
      throw new LimitError(`checking takes more than ${LIMITS.workerCpuSeconds} s of processor time`);
    if ((error as NodeJS.ErrnoException).code === 'ERR_WORKER_OUT_OF_MEMORY')
      throw new LimitError('checking takes too much memory');
    throw error;
  } finally {
    clearInterval(watch);
  }
}

/** Runs a task in a worker thread. Throws a LimitError if the thread had to be stopped. */
export async function runInWorker<Name extends TaskName>(
  name: Name,
  input: TaskInput<Name>,
): Promise<TaskResult<Name>> {
  for (const { share, pool } of QUEUES) {
    const done = await runWatched(pool, { name, input, share });
    if (done) return done.result as TaskResult<Name>;
  }
  throw new Error(`The task ${name} asked for more than the whole of the limits.`);
}

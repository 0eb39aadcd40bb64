import { Worker } from 'node:worker_threads';
import { parseExact } from '../util/json/exact.ts';
import type { OperationCall, OperationResult, Operations } from './operations.ts';

/**
 * A worker thread cannot run TypeScript, so this names the built file even when this module runs from source. The tests
 * rebuild it whenever a source file has changed (test/support/global-setup.ts).
 */
const WORKER = new URL('../../dist/store/worker.cjs', import.meta.url);

/**
 * A small heap is collected sooner, which keeps the process small. Half of this size would not hold the largest batch.
 */
const HEAP = { maxYoungGenerationSizeMb: 3, maxOldGenerationSizeMb: 256 };

/**
 * Runs operations on the store's thread. The thread starts whenever one is needed, and keeps the process alive only
 * while it works.
 */
export class StoreThread {
  readonly #location: string;
  readonly #waiting = new Map<number, (message: Omit<OperationResult, 'id'>) => void>();
  #worker?: Worker;
  /** Resolves once the thread that `release` ended is gone. */
  #released?: Promise<unknown>;
  #lastId = 0;
  #isStopped = false;

  constructor(location: string) {
    this.#location = location;
  }

  get isRunning(): boolean {
    return this.#worker !== undefined;
  }

  run<Name extends keyof Operations>(operation: Name, input: Parameters<Operations[Name]>[0]) {
    type Result = Awaited<ReturnType<Operations[Name]>>;
    return new Promise<Result>((resolve, reject) => {
      if (this.#isStopped) throw new Error('it has been closed');
      const id = ++this.#lastId;
      this.#worker ??= this.#start();
      this.#worker.postMessage({ id, operation, input } satisfies OperationCall);
      this.#worker.ref();
      this.#waiting.set(id, ({ result = 'null', error }) => {
        this.#waiting.delete(id);
        if (this.#waiting.size === 0 && !this.#isStopped) this.#worker?.unref();
        if (error === undefined) resolve(parseExact(result) as Result);
        else reject(new Error(error));
      });
    });
  }

  /** Closes the database and ends the thread, unless it has work. That frees its memory until the next operation. */
  release(): void {
    const worker = this.#worker;
    if (!worker || this.#waiting.size > 0) return;
    this.#worker = undefined;
    this.#released = new Promise((resolve) => worker.once('exit', resolve));
    worker.once('message', () => worker.postMessage('stop')).ref();
    worker.postMessage({ id: ++this.#lastId, operation: 'close', input: undefined } satisfies OperationCall);
  }

  /** The thread is asked to end itself. Terminating it while it is inside SQLite would abort the whole process. */
  async stop(): Promise<void> {
    this.#isStopped = true;
    await this.#released;
    if (!this.#worker) return;
    this.#worker.postMessage('stop');
    this.#worker.ref();
    await new Promise((resolve) => this.#worker?.once('exit', resolve));
  }

  #start(): Worker {
    let error = 'its thread has stopped';
    // `execArgv` is empty so that the thread does not load the modules that the host application preloads.
    const worker = new Worker(WORKER, { workerData: this.#location, execArgv: [], resourceLimits: HEAP });
    return worker
      .on('message', (message: OperationResult) => this.#waiting.get(message.id)?.(message))
      .on('error', ({ message }) => {
        error = message;
      })
      .on('exit', () => {
        if (worker !== this.#worker) return;
        this.#worker = undefined;
        for (const settle of this.#waiting.values()) settle({ error });
      });
  }
}

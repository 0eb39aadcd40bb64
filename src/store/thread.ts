import { Worker } from 'node:worker_threads';
import { parseExact } from '../util/json/exact.ts';
import type { Operations } from './worker.ts';

export interface Question {
  id: number;
  operation: keyof Operations;
  input: unknown;
}

export interface Answer {
  id: number;
  /** As JSON, since a structured clone would not keep a schema's big numbers. */
  result?: string;
  error?: string;
}

/** A thread runs JavaScript only, so this is the built file even where this module runs from source. */
const WORKER = new URL('../../dist/store/worker.js', import.meta.url);

/** A small heap is collected sooner, which keeps the process small. The largest batch would not fit in half. */
const HEAP = { maxYoungGenerationSizeMb: 3, maxOldGenerationSizeMb: 256 };

/** Asks the store's thread to do things. It is started when needed, and keeps the process alive only while it works. */
export class StoreThread {
  readonly #location: string;
  readonly #waiting = new Map<number, (answer: Omit<Answer, 'id'>) => void>();
  #worker?: Worker;
  #asked = 0;
  #isStopped = false;

  constructor(location: string) {
    this.#location = location;
  }

  ask<Name extends keyof Operations>(operation: Name, input: Parameters<Operations[Name]>[0]) {
    type Result = Awaited<ReturnType<Operations[Name]>>;
    return new Promise<Result>((resolve, reject) => {
      if (this.#isStopped) throw new Error('it has been closed');
      const id = ++this.#asked;
      this.#worker ??= this.#start();
      this.#worker.postMessage({ id, operation, input } satisfies Question);
      this.#worker.ref();
      this.#waiting.set(id, ({ result = 'null', error }) => {
        this.#waiting.delete(id);
        if (this.#waiting.size === 0) this.#worker?.unref();
        if (error === undefined) resolve(parseExact(result) as Result);
        else reject(new Error(error));
      });
    });
  }

  async stop(): Promise<void> {
    this.#isStopped = true;
    await this.#worker?.terminate();
  }

  #start(): Worker {
    let error = 'its thread has stopped';
    // The host's preloaded modules are of no use there.
    return new Worker(WORKER, { workerData: this.#location, execArgv: [], resourceLimits: HEAP })
      .on('message', (answer: Answer) => this.#waiting.get(answer.id)?.(answer))
      .on('error', ({ message }) => {
        error = message;
      })
      .on('exit', () => {
        this.#worker = undefined;
        for (const settle of this.#waiting.values()) settle({ error });
      });
  }
}

import { setTimeout as sleep } from 'node:timers/promises';
import type { Settings } from '../config/settings.ts';
import type { Notice, SieveEvent, Sink } from '../core/events.ts';
import { describeLocation, errorMessage } from './database.ts';
import type { Scope } from './filter.ts';
import type { Overview } from './overview.ts';
import type { Retention } from './prune.ts';
import type { StoredRequest } from './record.ts';
import type { ListQuery, RequestListPage } from './requests.ts';
import { StoreThread } from './thread.ts';
import { type Batch, WriteBuffer } from './write-buffer.ts';

/** Keeps the requests that went wrong, and counts all. A query that the store cannot answer rejects with the cause. */
export interface Store extends Sink {
  list(query: ListQuery): Promise<RequestListPage>;
  /** Finds the request with this id, or else up to two whose ids begin with it. */
  find(id: string): Promise<StoredRequest[]>;
  overview(scope: Scope): Promise<Overview>;
  /** The message that was reported about failing writes. It is cleared once they succeed again. */
  readonly failure?: string;
  /** How long the oldest event that is not written yet has waited. It is undefined if none waits. */
  readonly waitingMs?: number;
  close(): Promise<void>;
}

const FLUSH_MS = 250;
const RETRY_MS = 1000;
const PRUNE_MS = 60_000;
/** The thread ends after this long without an event or a query. */
const IDLE_MS = 60_000;
/** While the thread is not running, it is started only this often to delete what has expired. */
const IDLE_PRUNE_MS = 3_600_000;
const CLOSE_MS = 4000;

class BatchedStore implements Store {
  failure?: string;
  readonly #where: string;
  readonly #retention: Retention;
  readonly #report: (notice: Notice) => void;
  readonly #thread: StoreThread;
  readonly #buffer = new WriteBuffer();
  readonly #timer = setInterval(() => this.#flush(), FLUSH_MS).unref();
  readonly #opened: Promise<void>;
  /**
   * The batch that is being written. It is kept unchanged until the database confirms it, so that sending it again is
   * safe. The first batch is empty, and writing it creates the store.
   */
  #unwritten?: Batch = this.#buffer.take();
  #flushing?: Promise<void>;
  #closing?: Promise<void>;
  #failed?: { at: number; cause: string };
  /** When the oldest event came, of those in the buffer and of those in `#unwritten`. */
  #oldest: { buffered?: number; unwritten?: number } = {};
  #position = 0;
  /** When the last event or query came. Opening and pruning do not count. */
  #usedAt = Number.NEGATIVE_INFINITY;
  #pruned = { at: Number.NEGATIVE_INFINITY, position: 0 };

  constructor(location: string, retention: Retention, report: (notice: Notice) => void) {
    this.#where = describeLocation(location);
    this.#retention = retention;
    this.#report = report;
    this.#thread = new StoreThread(location);
    this.#opened = this.#flush();
  }

  get waitingMs(): number | undefined {
    const since = this.#oldest.unwritten ?? this.#oldest.buffered;
    return since && performance.now() - since;
  }

  emit(event: SieveEvent): void {
    if (event.event !== 'request_done' || this.#closing) return;
    this.#usedAt = performance.now();
    this.#oldest.buffered ??= this.#usedAt;
    if (!this.#buffer.add(event)) this.#fail(this.#failed?.cause ?? 'it is slower than the requests');
    else if (this.#buffer.isLarge) void this.#flush();
  }

  list = (query: ListQuery) => this.#query(() => this.#thread.run('list', query));
  find = (id: string) => this.#query(() => this.#thread.run('find', id));
  overview = (scope: Scope) => this.#query(() => this.#thread.run('overview', scope));

  close(): Promise<void> {
    clearInterval(this.#timer);
    this.#closing ??= Promise.race([this.#drain(), sleep(CLOSE_MS, undefined, { ref: false }).then(timeOut)])
      .catch((error) => this.#fail(errorMessage(error)))
      .then(() => this.#thread.stop());
    return this.#closing;
  }

  #query<Result>(ask: () => Promise<Result>): Promise<Result> {
    this.#usedAt = performance.now();
    return this.#opened.then(ask);
  }

  async #drain(): Promise<void> {
    await this.#flushing;
    while (await this.#write());
    if (this.#thread.isRunning) await this.#thread.run('close', undefined);
  }

  #flush(): Promise<void> {
    if (this.failure && this.#failed && performance.now() < this.#failed.at + RETRY_MS) return Promise.resolve();
    this.#flushing ??= this.#work().finally(() => {
      this.#flushing = undefined;
    });
    return this.#flushing;
  }

  async #work(): Promise<void> {
    try {
      const wrote = await this.#write();
      const pruned = await this.#prune();
      if (wrote || pruned) this.#failed = undefined;
      if ((wrote || pruned) && !this.#buffer.isFull) this.failure = undefined;
      if (!wrote && !pruned && performance.now() > this.#usedAt + IDLE_MS) this.#thread.release();
    } catch (error) {
      // Only a second failure in a row is reported. The first may come from a stale pooled connection, or from another
      // process that was creating the file.
      if (this.#failed) this.#fail(errorMessage(error));
      this.#failed = { at: performance.now(), cause: errorMessage(error) };
    }
  }

  /** Returns false if nothing was waiting to be written. */
  async #write(): Promise<boolean> {
    if (!this.#unwritten && this.#buffer.isEmpty) return false;
    if (!this.#unwritten) this.#oldest = { unwritten: this.#oldest.buffered };
    this.#unwritten ??= this.#buffer.take();
    this.#position = await this.#thread.run('write', this.#unwritten);
    this.#unwritten = undefined;
    this.#oldest.unwritten = undefined;
    return true;
  }

  /**
   * Returns false if pruning was not due. It pauses when the next batch is due, and continues after that is written.
   */
  async #prune(): Promise<boolean> {
    const start = performance.now();
    const hasGrown = this.#position - this.#pruned.position > (this.#retention.megabytes * 2 ** 20) / 50;
    const interval = this.#thread.isRunning ? PRUNE_MS : IDLE_PRUNE_MS;
    if (!hasGrown && start < this.#pruned.at + interval) return false;
    while (await this.#thread.run('prune', this.#retention)) {
      if (performance.now() > start + FLUSH_MS || this.#buffer.isLarge) return true;
    }
    this.#pruned = { at: start, position: this.#position };
    return true;
  }

  #fail(cause: string): void {
    if (this.failure) return;
    const outlook = this.#closing
      ? 'The last events are lost.'
      : 'Requests are not affected, and their events wait in memory while there is room.';
    this.failure = `Cannot write to the store at ${this.#where}: ${cause}. ${outlook}`;
    this.#report({ event: 'store_failed', message: this.failure });
  }
}

function timeOut(): never {
  throw new Error('it did not answer before the shutdown');
}

const refuse = () => Promise.reject(new Error('nothing is kept, because `store` is false'));

/** Returns at once: the database is opened, and opened again after a failure, in the background. */
export function openStore(
  { store, retention }: Pick<Settings, 'store' | 'retention'>,
  report: (notice: Notice) => void,
): Store {
  if (store) return new BatchedStore(store, retention, report);
  return { emit() {}, async close() {}, list: refuse, find: refuse, overview: refuse };
}

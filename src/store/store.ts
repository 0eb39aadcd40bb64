import { setTimeout as sleep } from 'node:timers/promises';
import type { Settings } from '../config/settings.ts';
import type { Notice, SieveEvent, Sink } from '../core/events.ts';
import { describeLocation, explain } from './database.ts';
import type { Scope } from './filter.ts';
import type { Overview } from './overview.ts';
import { type Batch, Pending } from './pending.ts';
import type { Retention } from './prune.ts';
import type { StoredRequest } from './record.ts';
import type { ListQuery, Page } from './requests.ts';
import { StoreThread } from './thread.ts';

/** Keeps the requests that had faults, and counts all. A query that the store cannot answer rejects with the cause. */
export interface Store extends Sink {
  list(query: ListQuery): Promise<Page>;
  /** The request with this id, or else up to two whose ids begin so. */
  find(id: string): Promise<StoredRequest[]>;
  overview(scope: Scope): Promise<Overview>;
  /** What was reported, for as long as writes fail. */
  readonly failure?: string;
  close(): Promise<void>;
}

const FLUSH_MS = 250;
const RETRY_MS = 1000;
const PRUNE_MS = 60_000;
const CLOSE_MS = 4000;

class BatchedStore implements Store {
  failure?: string;
  readonly #where: string;
  readonly #retention: Retention;
  readonly #report: (notice: Notice) => void;
  readonly #thread: StoreThread;
  readonly #pending = new Pending();
  readonly #timer = setInterval(() => this.#flush(), FLUSH_MS).unref();
  readonly #opened: Promise<void>;
  /** It stays as it is until the database has it, so that sending it again is safe. The first creates the store. */
  #unwritten?: Batch = this.#pending.take();
  #flushing?: Promise<void>;
  #closing?: Promise<void>;
  #failed?: { at: number; cause: string };
  #position = 0;
  #pruned = { at: Number.NEGATIVE_INFINITY, position: 0 };

  constructor(location: string, retention: Retention, report: (notice: Notice) => void) {
    this.#where = describeLocation(location);
    this.#retention = retention;
    this.#report = report;
    this.#thread = new StoreThread(location);
    this.#opened = this.#flush();
  }

  emit(event: SieveEvent): void {
    if (event.event !== 'request_done' || this.#closing) return;
    if (!this.#pending.add(event)) this.#fail(this.#failed?.cause ?? 'it is slower than the requests');
    else if (this.#pending.isLarge) void this.#flush();
  }

  list = (query: ListQuery) => this.#opened.then(() => this.#thread.ask('list', query));
  find = (id: string) => this.#opened.then(() => this.#thread.ask('find', id));
  overview = (scope: Scope) => this.#opened.then(() => this.#thread.ask('overview', scope));

  close(): Promise<void> {
    clearInterval(this.#timer);
    this.#closing ??= Promise.race([this.#drain(), sleep(CLOSE_MS, undefined, { ref: false }).then(timeOut)])
      .catch((error) => this.#fail(explain(error)))
      .then(() => this.#thread.stop());
    return this.#closing;
  }

  async #drain(): Promise<void> {
    await this.#flushing;
    while (await this.#write());
    await this.#thread.ask('close', undefined);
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
      if ((wrote || pruned) && !this.#pending.isFull) this.failure = undefined;
    } catch (error) {
      // One failure is no outage: a pooled connection may have gone stale, or another process was creating the file.
      if (this.#failed) this.#fail(explain(error));
      this.#failed = { at: performance.now(), cause: explain(error) };
    }
  }

  /** False if nothing was waiting. */
  async #write(): Promise<boolean> {
    if (!this.#unwritten && this.#pending.isEmpty) return false;
    this.#unwritten ??= this.#pending.take();
    this.#position = await this.#thread.ask('write', this.#unwritten);
    this.#unwritten = undefined;
    return true;
  }

  /** False if it was not due. It takes steps only until the next batch is, and then goes on after that. */
  async #prune(): Promise<boolean> {
    const start = performance.now();
    const hasGrown = this.#position - this.#pruned.position > (this.#retention.megabytes * 2 ** 20) / 50;
    if (!hasGrown && start < this.#pruned.at + PRUNE_MS) return false;
    while (await this.#thread.ask('prune', this.#retention)) {
      if (performance.now() > start + FLUSH_MS || this.#pending.isLarge) return true;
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

import { randomUUID } from 'node:crypto';
import type { RequestDone } from '../core/events.ts';
import { clipEvent, type StoredSchema } from './clip.ts';
import { type Summary, summarise } from './record.ts';
import { type Cell, Tally } from './tally.ts';

export interface Batch {
  /** With `number`, tells a batch that is sent again from a new one. */
  writer: string;
  number: number;
  /** The requests that had faults. */
  records: { summary: Summary; json: string }[];
  schemas: StoredSchema[];
  cells: Cell[];
}

/** In characters. */
const MAX_WAITING = 8 * 2 ** 20;

/** What waits to be written, in bounded memory. */
export class Pending {
  readonly #writer = randomUUID();
  readonly #tally = new Tally();
  #batches = 0;
  #records: Batch['records'] = [];
  #schemas = new Map<string, StoredSchema>();
  #size = 0;

  /** False if there was no room for all of it. */
  add(event: RequestDone): boolean {
    const counted = this.#tally.count(event);
    if (event.attempts.every(({ faults }) => faults.length === 0)) return counted;
    if (this.#size >= MAX_WAITING) return false;
    const { json, schemas } = clipEvent(event);
    for (const schema of schemas) {
      if (!this.#schemas.has(schema.hash)) this.#size += schema.json.length;
      this.#schemas.set(schema.hash, schema);
    }
    this.#size += json.length;
    this.#records.push({ summary: summarise(event), json });
    return counted;
  }

  get isEmpty(): boolean {
    return this.#tally.isEmpty;
  }

  get isFull(): boolean {
    return this.#size >= MAX_WAITING || this.#tally.isFull;
  }

  /** Enough waits that it should be written without delay. */
  get isLarge(): boolean {
    return this.#size >= MAX_WAITING / 8;
  }

  take(): Batch {
    const batch = {
      writer: this.#writer,
      number: ++this.#batches,
      records: this.#records,
      schemas: [...this.#schemas.values()],
      cells: this.#tally.take(),
    };
    this.#records = [];
    this.#schemas = new Map();
    this.#size = 0;
    return batch;
  }
}

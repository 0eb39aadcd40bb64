import { randomUUID } from 'node:crypto';
import type { RequestDone } from '../core/events.ts';
import { clipEvent, type StoredSchema } from './clip-event.ts';
import { isKept, type RequestSummary, summarise } from './record.ts';
import { type CountRow, RequestCounter } from './request-counter.ts';

export interface Batch {
  /** `writer` and `number` identify a batch, so that one that is sent again is not counted twice. */
  writer: string;
  number: number;
  /** The requests that are kept, and not only counted. */
  records: { summary: RequestSummary; json: string }[];
  schemas: StoredSchema[];
  countRows: CountRow[];
}

/** The most characters that may wait to be written. */
const MAX_WAITING = 8 * 2 ** 20;

/** Holds counts and requests until they are written, in bounded memory. */
export class WriteBuffer {
  readonly #writer = randomUUID();
  readonly #counter = new RequestCounter();
  #batches = 0;
  #records: Batch['records'] = [];
  #schemas = new Map<string, StoredSchema>();
  #size = 0;

  /** Returns false if the buffer had no room for some of the event. */
  add(event: RequestDone): boolean {
    const counted = this.#counter.count(event);
    if (!isKept(event)) return counted;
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
    return this.#counter.isEmpty;
  }

  get isFull(): boolean {
    return this.#size >= MAX_WAITING || this.#counter.isFull;
  }

  /** Whether the buffer holds so much that it should be written without waiting for the timer. */
  get isLarge(): boolean {
    return this.#size >= MAX_WAITING / 8;
  }

  take(): Batch {
    const batch = {
      writer: this.#writer,
      number: ++this.#batches,
      records: this.#records,
      schemas: [...this.#schemas.values()],
      countRows: this.#counter.take(),
    };
    this.#records = [];
    this.#schemas = new Map();
    this.#size = 0;
    return batch;
  }
}

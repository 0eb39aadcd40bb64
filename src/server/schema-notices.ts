import { hash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import type { Sink } from '../core/events.ts';
import type { Tool } from '../core/tool.ts';
import { toApiError } from '../recovery/handle-request.ts';

const ERRORS_A_TOOL = 10;
const NAME_LENGTH = 200;
/** A list that finds the queue full is taken when it is met again. */
const QUEUED_LISTS = 16;
/** After this much work it rests twenty times as long, so that endless new schemas cannot slow requests. */
const SHIFT_MS = 2;
const REST_FACTOR = 20;
const LONGEST_REST_MS = 500;

/** A schema too deep to write is too deep to check, which lint says of it without reading it. */
function identity(tool: Tool): string {
  try {
    return hash('sha1', JSON.stringify(tool), 'base64');
  } catch {
    return tool.name.slice(0, NAME_LENGTH);
  }
}

/** Tells the operator, once and off the request path, of each error in the definitions that clients send. */
export class SchemaNotices {
  readonly #sink: Sink;
  readonly #queue: { tools: readonly Tool[]; requestId: string }[] = [];
  /** Requests with the same list share its tools, so the first stands for the list. */
  readonly #lists = new WeakSet<Tool>();
  readonly #linted = new LRUCache<string, true>({ max: 10_000 });
  #workedMs = 0;

  constructor(sink: Sink) {
    this.#sink = sink;
  }

  meet(tools: readonly Tool[], requestId: string): void {
    const [first] = tools;
    if (!first || this.#lists.has(first) || this.#queue.length >= QUEUED_LISTS) return;
    this.#lists.add(first);
    if (this.#queue.push({ tools, requestId }) === 1) this.#work().catch((error) => toApiError(error, this.#sink));
  }

  async #work(): Promise<void> {
    const { lintTool } = await import('../validation/lint/lint-tool.ts');
    for (; this.#queue[0]; this.#queue.shift()) {
      const { tools, requestId } = this.#queue[0];
      for (const tool of tools) {
        const start = performance.now();
        const key = identity(tool);
        const errors = this.#linted.get(key) ? [] : lintTool(tool).filter(({ severity }) => severity === 'error');
        this.#linted.set(key, true);
        for (const { message, fix } of errors.slice(0, ERRORS_A_TOOL)) {
          this.#sink.emit({
            event: 'schema_problem',
            requestId,
            tool: tool.name.slice(0, NAME_LENGTH),
            message: `${message}; ${fix}`,
          });
        }
        this.#workedMs += performance.now() - start;
        if (this.#workedMs < SHIFT_MS) continue;
        await sleep(Math.min(this.#workedMs * REST_FACTOR, LONGEST_REST_MS), undefined, { ref: false });
        this.#workedMs = 0;
      }
    }
  }
}

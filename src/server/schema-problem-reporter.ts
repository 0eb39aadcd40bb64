import { hash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import type { Sink } from '../core/events.ts';
import type { Tool } from '../core/tool.ts';
import { toApiError } from '../recovery/to-api-error.ts';
import { lintAsync } from '../recovery/worker/offload.ts';

const MAX_ERRORS_PER_TOOL = 10;
const MAX_NAME_LENGTH = 200;
/** A list that arrives while the queue is full is skipped, and is queued when a client next sends it. */
const MAX_QUEUED_LISTS = 16;
/** After this much work the linter pauses twenty times as long, so that a flood of new schemas cannot slow requests. */
const WORK_SLICE_MS = 2;
const PAUSE_FACTOR = 20;
const MAX_PAUSE_MS = 500;

/** A schema may be too deep for JSON.stringify. Its tool is then keyed by name, and lint reports only the depth. */
function cacheKey(tool: Tool): string {
  try {
    return hash('sha1', JSON.stringify(tool), 'base64');
  } catch {
    return tool.name.slice(0, MAX_NAME_LENGTH);
  }
}

/** Lints the tool definitions that clients send, in the background, and reports each error to the operator once. */
export class SchemaProblemReporter {
  readonly #sink: Sink;
  readonly #queue: { tools: readonly Tool[]; requestId: string }[] = [];
  /** Requests with equal lists share the same Tool objects, so a list is recognised by its first tool. */
  readonly #seenLists = new WeakSet<Tool>();
  readonly #linted = new LRUCache<string, true>({ max: 10_000 });
  #workedMs = 0;

  constructor(sink: Sink) {
    this.#sink = sink;
  }

  enqueue(tools: readonly Tool[], requestId: string): void {
    const [first] = tools;
    if (!first || this.#seenLists.has(first) || this.#queue.length >= MAX_QUEUED_LISTS) return;
    this.#seenLists.add(first);
    if (this.#queue.push({ tools, requestId }) === 1) this.#lintQueue().catch((error) => toApiError(error, this.#sink));
  }

  async #lintQueue(): Promise<void> {
    for (; this.#queue[0]; this.#queue.shift()) {
      const { tools, requestId } = this.#queue[0];
      for (const tool of tools) {
        const start = performance.now();
        const key = cacheKey(tool);
        const problems = this.#linted.get(key) ? [] : await lintAsync(tool);
        const errors = problems.filter(({ severity }) => severity === 'error');
        this.#linted.set(key, true);
        for (const { message, fix } of errors.slice(0, MAX_ERRORS_PER_TOOL)) {
          this.#sink.emit({
            event: 'schema_problem',
            requestId,
            tool: tool.name.slice(0, MAX_NAME_LENGTH),
            message: `${message}; ${fix}`,
          });
        }
        this.#workedMs += performance.now() - start;
        if (this.#workedMs < WORK_SLICE_MS) continue;
        await sleep(Math.min(this.#workedMs * PAUSE_FACTOR, MAX_PAUSE_MS), undefined, { ref: false });
        this.#workedMs = 0;
      }
    }
  }
}

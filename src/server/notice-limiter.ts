import type { Notice, Sink } from '../core/events.ts';
import { plural } from '../util/text/plural.ts';

const WINDOW_MS = 60_000;
const MAX_PER_WINDOW = 10;

/** Emits notices that any client can cause at will. In one minute it emits each message once, and ten in all. */
export class NoticeLimiter {
  readonly #sink: Sink;
  readonly #event: Notice['event'];
  readonly #emitted = new Set<string>();
  #windowStartedAt = Number.NEGATIVE_INFINITY;
  #skipped = 0;

  constructor(sink: Sink, event: Notice['event']) {
    this.#sink = sink;
    this.#event = event;
  }

  emit(message: string): void {
    if (performance.now() - this.#windowStartedAt >= WINDOW_MS) {
      this.#windowStartedAt = performance.now();
      this.#emitted.clear();
    }
    if (this.#emitted.has(message) || this.#emitted.size >= MAX_PER_WINDOW) {
      this.#skipped++;
      return;
    }
    const skipped =
      this.#skipped > 0 ? ` Not logged since the last such line: ${plural(this.#skipped, 'request')}.` : '';
    this.#skipped = 0;
    this.#emitted.add(message);
    this.#sink.emit({ event: this.#event, message: message + skipped });
  }
}

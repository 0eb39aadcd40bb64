import type { ModelRequest } from '../core/request.ts';
import { LeakDetector } from '../validation/leaks/detector.ts';

/** Watches one choice's streamed text for leaked calls, and says how much of the text the client may have. */
export class TextTracker {
  /** The number of characters that have arrived. */
  length = 0;
  /** The number of characters that have been passed on to the client. */
  releasedLength = 0;
  /** There is no detector if all of the text has to wait for the verdict anyway. */
  readonly #detector?: LeakDetector;
  #firstVisible = Number.POSITIVE_INFINITY;
  #finalSafeLength?: number;

  constructor(request: ModelRequest, buffersAll: boolean) {
    if (!buffersAll) this.#detector = new LeakDetector(request);
  }

  push(text: string): void {
    this.#detector?.push(text);
    if (this.#firstVisible > this.length) {
      const visible = text.search(/\S/);
      if (visible >= 0) this.#firstVisible = this.length + visible;
    }
    this.length += text.length;
  }

  end(): void {
    this.#finalSafeLength ??= this.#detector && (this.#detector.end()?.start ?? this.length);
  }

  /**
   * The length of the text that is known to hold no leaked call. White space alone is not released, because the client
   * would then count as having seen text from an attempt that may still be rejected.
   */
  get safeLength(): number {
    const safeLength = this.#finalSafeLength ?? this.#detector?.safe ?? 0;
    return safeLength > this.#firstVisible ? safeLength : 0;
  }
}

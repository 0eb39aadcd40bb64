import type { ModelRequest } from '../core/request.ts';
import { LeakDetector } from '../validation/leaks/detector.ts';

/** Follows one choice's text as it comes, and says how much of it the client may have. */
export class TextTracker {
  /** How much has come, and how much of it has been let go. */
  length = 0;
  released = 0;
  /** Absent where all of the text waits for the verdict. */
  readonly #detector?: LeakDetector;
  #firstVisible = Number.POSITIVE_INFINITY;
  #finalSafe?: number;

  constructor(request: ModelRequest, holdsAll: boolean) {
    if (!holdsAll) this.#detector = new LeakDetector(request);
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
    this.#finalSafe ??= this.#detector && (this.#detector.end()?.start ?? this.length);
  }

  /** Blanks alone are not let go: before a rejected call they would count as the attempt's text. */
  get safe(): number {
    const safe = this.#finalSafe ?? this.#detector?.safe ?? 0;
    return safe > this.#firstVisible ? safe : 0;
  }
}

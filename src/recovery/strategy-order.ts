import type { RetryStrategyName } from '../core/options.ts';

/** Says which strategy one request tries next. */
export class StrategyOrder {
  readonly #names: readonly RetryStrategyName[];
  readonly #retired = new Set<RetryStrategyName>();
  #position = 0;

  constructor(names: readonly RetryStrategyName[]) {
    this.#names = names;
  }

  /**
   * The strategies to try on one failed attempt, until one gives a candidate. Each has one turn, in order.
   * After that the last repeats or, where it does not apply, the nearest before it.
   */
  *next(): Generator<RetryStrategyName> {
    while (this.#position < this.#names.length) yield this.#names[this.#position++] as RetryStrategyName;
    for (const name of this.#names.toReversed()) if (!this.#retired.has(name)) yield name;
  }

  /** A strategy that asked the upstream and got nothing out of it is not repeated. */
  retire(name: RetryStrategyName): void {
    this.#retired.add(name);
  }
}

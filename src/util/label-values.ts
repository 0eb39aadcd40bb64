/** Replaces a label value that was not admitted. */
export const OTHER = '(other)';

/** Limits how many different values a metric label can take. The first ones to arrive are kept. */
export class LabelValues {
  readonly #known = new Set<string>();
  readonly #limit: number;

  constructor(limit: number) {
    this.#limit = limit;
  }

  /** Returns `value` if it has been admitted before, and `OTHER` if not. */
  known(value: string): string {
    return this.#known.has(value) ? value : OTHER;
  }

  admit(value: string): string {
    if (this.#known.has(value)) return value;
    // Lone surrogates would all be written as one character, and Prometheus refuses a series that comes twice.
    if (this.#known.size >= this.#limit || !/^[^\p{Cc}\p{Cs}]{0,128}$/u.test(value)) return OTHER;
    this.#known.add(value);
    return value;
  }
}

/** Stands for the values of a label that there was no room for. */
export const OTHER = '(other)';

/** The values that an open label has been given, first come, first served. */
export class LabelValues {
  readonly #known = new Set<string>();
  readonly #limit: number;

  constructor(limit: number) {
    this.#limit = limit;
  }

  /** `value` if it has been admitted before. */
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

import { apiError } from '../core/api-error.ts';

/** The memory that all requests in flight may hold together. */
export class MemoryBudget {
  readonly limit: number;
  #used = 0;

  constructor(megabytes: number) {
    this.limit = megabytes * 2 ** 20;
  }

  /** Throws a 503 unless this many more bytes fit. */
  expect(bytes: number): void {
    if (bytes <= 0 || this.#used + bytes <= this.limit) return;
    throw apiError(
      'overloaded',
      'The requests in flight hold all the memory that maxInFlightMegabytes allows. Try again shortly.',
      { 'retry-after': '1' },
    );
  }

  /** Takes bytes or, if negative, gives them back. */
  take(bytes: number): void {
    this.expect(bytes);
    this.#used += bytes;
  }

  /** Counts bytes that are already held, whether or not they fit. */
  overdraw(bytes: number): void {
    this.#used += bytes;
  }
}

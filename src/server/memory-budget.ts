import { apiError } from '../core/api-error.ts';

/** The memory that all requests in flight may hold together. */
export class MemoryBudget {
  limit = 0;
  #used = 0;

  constructor(megabytes: number) {
    this.resize(megabytes);
  }

  resize(megabytes: number): void {
    this.limit = megabytes * 2 ** 20;
  }

  /** Throws a 503 unless this many more bytes fit. */
  assertRoomFor(bytes: number): void {
    if (bytes <= 0 || this.#used + bytes <= this.limit) return;
    throw apiError(
      'overloaded',
      'The requests in flight hold all the memory that maxInFlightMegabytes allows. Try again shortly.',
      { 'retry-after': '1' },
    );
  }

  /** Counts bytes as used, or throws a 503 if they do not fit. A negative number gives bytes back. */
  reserve(bytes: number): void {
    this.assertRoomFor(bytes);
    this.#used += bytes;
  }

  /** Counts bytes that are in memory already, even if they exceed the limit. */
  forceReserve(bytes: number): void {
    this.#used += bytes;
  }

  release(bytes: number): void {
    this.#used -= bytes;
  }
}

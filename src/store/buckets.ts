export const MINUTE = 60_000;
export const DAY = 1440 * MINUTE;

/**
 * Counts are summed in buckets of each of these lengths, shortest first, so that a query for any period reads few rows.
 */
export const SPANS = [MINUTE, 15 * MINUTE, 120 * MINUTE, DAY] as const;

export const BUCKETS_KEPT = 120;

export const bucketOf = (time: number, span: number): number => Math.floor(time / span) * span;

/** The start of the oldest bucket of a span that is still kept. Daily buckets stay for as long as retention allows. */
export const oldestBucketKept = (span: number, now: number): number =>
  span === DAY ? 0 : bucketOf(now, span) - BUCKETS_KEPT * span;

import sql from 'sql-template-tag';
import { BUCKETS_KEPT, bucketOf, DAY, SPANS } from './buckets.ts';
import type { Queries } from './database.ts';
import type { Scope } from './filter.ts';
import type { Tables } from './tables.ts';
import { EVERY_LABEL } from './write.ts';

/** A period that consists of whole buckets, each `span` milliseconds long. */
export interface Period {
  span: number;
  since: number;
  until: number;
}

/**
 * Widens the scope's times to whole buckets. It picks the shortest span that needs at most `BUCKETS_KEPT` buckets and
 * has lost none of them to retention.
 */
export async function choosePeriod(queries: Queries, tables: Tables, scope: Scope, now: number): Promise<Period> {
  const end = Math.min(scope.until ?? now + 1, now + 1);
  const countedSince = (span: number, start: number) => sql`
    select span, min(bucket) as first, sum(requests) as requests from ${tables.counts}
    where span = ${span} and level = 'request' and label = ${EVERY_LABEL} and bucket >= ${start} group by span`;

  let span: number = DAY;
  let since = scope.since;
  for (const finer of SPANS.slice(0, -1).reverse()) {
    const start = bucketOf(scope.since ?? 0, span);
    // Both sums are read in one statement, so that no batch can be written between them.
    const sums = await queries.all<{ span: number; first: number; requests: number }>(
      sql`${countedSince(span, start)} union all ${countedSince(finer, start)}`,
    );
    const [coarse, fine] = [span, finer].map((wanted) => sums.find((sum) => sum.span === wanted));
    since = scope.since ?? coarse?.first;
    const finerSince = scope.since ?? fine?.first;
    if (coarse?.requests !== fine?.requests || end - (finerSince ?? end) > BUCKETS_KEPT * finer) break;
    [span, since] = [finer, finerSince];
  }
  const until = bucketOf(end - 1, span) + span;
  return { span, since: Math.min(bucketOf(since ?? end - 1, span), until), until };
}

/**
 * Divides a period into parts with the longest buckets that fit, so that a sum over it reads few rows. This loses
 * nothing, because pruning deletes a short bucket no later than the longer one around it.
 */
export function inLongestBuckets(period: Period): Period[] {
  const span = SPANS.find((longer) => longer > period.span);
  if (!span) return [period];
  const [since, until] = [bucketOf(period.since + span - 1, span), bucketOf(period.until, span)];
  if (since >= until) return [period];
  return [{ ...period, until: since }, ...inLongestBuckets({ span, since, until }), { ...period, since: until }];
}

// What the counts mean, in the same figures and words for the page and for `callsieve stats`.

import type { Counts } from '../store/counts.ts';
import { percent, share } from '../util/statistics.ts';
import { formatCount } from '../util/text/plural.ts';

export const ratesOf = ({ replies, answers, faulty, repaired, retried, exhausted, refused }: Counts) => ({
  faultRate: share(faulty, replies),
  /**
   * Faults that were only observed, or whose request failed for another cause, had no chance to recover and are left
   * out.
   */
  recoveryRate: share(repaired + retried, repaired + retried + exhausted + refused),
  retryRate: share(retried, retried + exhausted),
  noCallRate: share(answers, replies),
});

/** Describes in a few short clauses how retries and repair did against these faults. */
export function describeRemedies(counts: Counts): string[] {
  const { faulty, repaired, refused, repairable, retried, exhausted } = counts;
  const { retryRate } = ratesOf(counts);
  const untried = faulty - repaired - retried - exhausted - refused;
  return [
    retryRate && `a retry fixes ${percent(retryRate.rate)} (${formatCount(retried)} of ${formatCount(retryRate.of)})`,
    repaired > 0 && `repair fixed ${formatCount(repaired)}`,
    refused > 0 && `${formatCount(refused)} rejected with no retry`,
    untried > 0 && `${formatCount(untried)} let through or cut short`,
    repairable > 0 && `--repair would fix ${formatCount(repairable)}`,
  ].filter((clause) => typeof clause === 'string');
}

/** Local time, in a form that sorts and that `since` accepts. */
export const localTime = (time: number): string => new Date(time).toLocaleString('sv');

// What the counts mean, in the same figures and words for the page and for `callsieve stats`.

import prettyMs from 'pretty-ms';
import type { Counts } from '../store/counts.ts';
import type { FailureCounts } from '../store/overview-lists.ts';
import type { Period } from '../store/period.ts';
import { percent, share } from '../util/statistics.ts';
import { formatCount } from '../util/text/plural.ts';
import { localTime } from './read-date.ts';

export function ratesOf(counts: Counts) {
  const { replies, answers, faulty, repaired, retried, exhausted, refused } = counts;
  const retriedToCall = retried - counts.retriedToAnswer - counts.retriedToEmpty;
  // Faults that were only observed, or whose request failed for another cause, had no chance to recover.
  const hadAChance = repaired + retried + exhausted + refused;
  return {
    faultRate: share(faulty, replies),
    /** These two count any valid reply, even an answer that gives up on the call. */
    recoveryRate: share(repaired + retried, hadAChance),
    retryRate: share(retried, retried + exhausted),
    /** These two count only valid calls. */
    fixRate: share(repaired - counts.repairedToAnswer + retriedToCall, hadAChance),
    retryFixRate: share(retriedToCall, retried + exhausted),
    noCallRate: share(answers, replies),
  };
}

/** Marks a fix rate that includes retries whose ending an earlier release did not record. */
export const atMost = ({ retriedToUnknown }: Counts): string => (retriedToUnknown > 0 ? '≤' : '');

const clauses = (...parts: [count: number, words: string][]): string[] =>
  parts.flatMap(([count, words]) => (count > 0 ? words.replace('#', formatCount(count)) : []));

/** Describes in a few short clauses how retries and repair did against these faults. */
export function describeRemedies(counts: Counts): string[] {
  const { faulty, repaired, refused, repairable, retried, exhausted, repairedToAnswer } = counts;
  const { retryFixRate: rate } = ratesOf(counts);
  const fixes =
    rate && `${atMost(counts)}${percent(rate.rate)} (${formatCount(rate.count)} of ${formatCount(rate.of)})`;
  return [
    ...(fixes ? [`a retry fixes ${fixes}`] : []),
    ...clauses(
      [repaired - repairedToAnswer, 'repair fixed #'],
      [counts.retriedToAnswer + repairedToAnswer, '# ended in an answer'],
      [counts.retriedToEmpty, '# ended in an empty reply'],
      [counts.retriedToUnknown, '# from release 0.1.0 may have ended in an answer'],
      [exhausted, '# stayed invalid'],
      [refused, '# rejected with no retry'],
      [faulty - repaired - retried - exhausted - refused, '# let through or cut short'],
      [counts.handedBack, '# handed back to an agent'],
      [repairable, '--repair would fix #'],
    ),
  ];
}

/** Says whose doing the failed requests were. */
export function describeFailures(failures: FailureCounts[]): string[] {
  const count = (errors: RegExp) =>
    failures.reduce((sum, { error = '', requests }) => sum + (errors.test(error) ? requests : 0), 0);
  return clauses(
    [count(/^upstream_/), '# failed upstream'],
    [count(/^client_left$/), '# left by the client'],
    [count(/^(?!upstream_|client_left$)/), '# failed for another or unknown cause'],
  );
}

export const causeOf = ({ error, example }: FailureCounts): string => {
  if (error === 'client_left') return 'The client left before the reply was complete.';
  return error
    ? (example?.cause ?? '')
    : 'Release 0.1.0 did not record whether the upstream failed or the client left.';
};

export const describePeriod = ({ since, until }: Period, now = Date.now()): string =>
  `${localTime(since).slice(0, 16)} to ${until > now ? 'now' : localTime(until).slice(0, 16)}`;

/** Returns a warning if the counts cover more time than was asked for. */
export function describeWidening(period: Period, asked: { since?: number; until?: number }): string | undefined {
  const { since = period.since, until = period.until } = asked;
  if (since <= period.since && until >= Math.min(period.until, Date.now())) return undefined;
  const step = prettyMs(period.span, { verbose: true });
  return `Counts for this time are kept in steps of ${step}, so these figures cover ${describePeriod(period)}.`;
}

import type { RequestDone } from '../core/events.ts';

/** These measures are counted for every request. */
export const TRAFFIC_MEASURES = [
  'requests',
  /** First attempts that got a verdict. Every rate is a share of these. */
  'replies',
  /** Valid first attempts that were a plain answer. */
  'answers',
  'tokens',
  'ms',
] as const;

/** These measures are counted only for a request whose first attempt had a fault. */
const FAULT_MEASURES = [
  'faulty',
  /** Repair made the reply valid, with no retry. */
  'repaired',
  /** A retry made the reply valid. */
  'retried',
  /** The reply was still invalid after retrying. */
  'exhausted',
  /** The request was rejected with no retry. */
  'refused',
  /** Repair was off, and would have worked. */
  'repairable',
  'retryTokens',
  'retryMs',
] as const;

export const MEASURES = [...TRAFFIC_MEASURES, ...FAULT_MEASURES] as const;

export type Counts = Record<(typeof MEASURES)[number], number>;

export const NO_FAULTS = Object.fromEntries(FAULT_MEASURES.map((measure) => [measure, 0]));

const NOTHING = Object.fromEntries(MEASURES.map((measure) => [measure, 0])) as Counts;

export const noCounts = (): Counts => ({ ...NOTHING });

/**
 * The fields are written out because this runs for every request, and a loop over their names costs ten times as much.
 */
export function addCounts(sum: Counts, more: Counts): Counts {
  sum.requests += more.requests;
  sum.replies += more.replies;
  sum.answers += more.answers;
  sum.tokens += more.tokens;
  sum.ms += more.ms;
  sum.faulty += more.faulty;
  sum.repaired += more.repaired;
  sum.retried += more.retried;
  sum.exhausted += more.exhausted;
  sum.refused += more.refused;
  sum.repairable += more.repairable;
  sum.retryTokens += more.retryTokens;
  sum.retryMs += more.retryMs;
  return sum;
}

/** Token counts come from the upstream unchecked, and one that does not fit its column would fail a whole batch. */
const whole = (amount = 0): number => (amount > 0 && amount < 2 ** 31 ? Math.round(amount) : 0);

export function countRequest({ attempts, outcome, ms }: RequestDone): Counts {
  const counts = noCounts();
  counts.requests = 1;
  counts.ms = whole(ms);
  const [first] = attempts;
  for (const attempt of attempts) {
    const tokens = whole(attempt.usage?.input) + whole(attempt.usage?.output);
    counts.tokens += tokens;
    if (attempt === first) continue;
    counts.retryTokens += tokens;
    counts.retryMs += whole(attempt.ms);
  }
  if (!first || (first.error && first.faults.length === 0)) return counts;
  counts.replies = 1;
  if (first.faults.length === 0) {
    counts.answers = first.calls.length === 0 ? 1 : 0;
    return counts;
  }
  counts.faulty = 1;
  counts.repairable = first.repair?.applied === false ? 1 : 0;
  const wasRetried = attempts.length > 1;
  if (outcome === 'repaired' || outcome === 'retried') counts[wasRetried ? 'retried' : 'repaired'] = 1;
  else if (wasRetried && outcome !== 'failed') counts.exhausted = 1;
  else if (outcome === 'rejected') counts.refused = 1;
  return counts;
}

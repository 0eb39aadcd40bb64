import type { RequestDone } from '../core/events.ts';

/** What is counted of every request. */
export const TRAFFIC = [
  'requests',
  /** First attempts that got a verdict: the sample behind every rate. */
  'replies',
  /** Valid first attempts that were a plain answer. */
  'answers',
  'tokens',
  'ms',
] as const;

/** What is counted of a request whose first attempt had a fault. */
const TROUBLE = [
  'faulty',
  /** Mended with no retry. */
  'repaired',
  /** Valid after retrying. */
  'retried',
  /** Still invalid after retrying. */
  'exhausted',
  /** Rejected with no retry. */
  'refused',
  /** Repair was off, and would have worked. */
  'repairable',
  'retryTokens',
  'retryMs',
] as const;

export const MEASURES = [...TRAFFIC, ...TROUBLE] as const;

export type Counts = Record<(typeof MEASURES)[number], number>;

export const NO_TROUBLE = Object.fromEntries(TROUBLE.map((measure) => [measure, 0]));

const NOTHING = Object.fromEntries(MEASURES.map((measure) => [measure, 0])) as Counts;

export const noCounts = (): Counts => ({ ...NOTHING });

/** Spelt out because it runs for every request, where a loop over the names costs ten times as much. */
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

/** Token counts are the upstream's word, and one that does not fit its column would fail a whole batch. */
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

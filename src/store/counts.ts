import type { RequestDone } from '../core/events.ts';
import type { Recovery } from './recovery.ts';

/** These measures are counted for every request. */
export const TRAFFIC_MEASURES = [
  'requests',
  /** First attempts that got a verdict. Every rate is a share of these. */
  'replies',
  /** Valid first attempts that were a plain answer. */
  'answers',
  'tokens',
  'ms',
  /** The client got no reply, because the upstream failed, or it left, or the proxy stopped. */
  'failed',
] as const;

/** These measures are counted only for a request whose first attempt had a fault or a suspicion. */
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
  /** These three are the parts of `repaired` and `retried` that were valid but had no call. */
  'repairedToAnswer',
  'retriedToAnswer',
  'retriedToEmpty',
  /** The part of `retried` that format version 1 counted, without its ending. */
  'retriedToUnknown',
  /** The invalid calls went to a coding agent. */
  'handedBack',
  /** The reply had suspicions and no fault. It counts in none of the above, apart from what its retries cost. */
  'suspected',
  /** These two are the parts of `suspected` in which repair or a retry replaced the reply. */
  'suspectedToCall',
  'suspectedToAnswer',
] as const;

export const MEASURES = [...TRAFFIC_MEASURES, ...FAULT_MEASURES] as const;

export type Counts = Record<(typeof MEASURES)[number], number>;

export const NO_FAULTS = Object.fromEntries(FAULT_MEASURES.map((measure) => [measure, 0]));

const NOTHING = Object.fromEntries(MEASURES.map((measure) => [measure, 0])) as Counts;

export const noCounts = (): Counts => ({ ...NOTHING });

/** This runs for every request, and a loop over the names of fields costs ten times as much as writing them out. */
export function addCounts(sum: Counts, more: Counts): Counts {
  sum.requests += more.requests;
  sum.replies += more.replies;
  sum.answers += more.answers;
  sum.tokens += more.tokens;
  sum.ms += more.ms;
  sum.failed += more.failed;
  if (more.faulty || more.suspected) for (const measure of FAULT_MEASURES) sum[measure] += more[measure];
  return sum;
}

/** Token counts come from the upstream unchecked, and one that does not fit its column would fail a whole batch. */
const whole = (amount = 0): number => (amount > 0 && amount < 2 ** 31 ? Math.round(amount) : 0);

export function countRequest({ attempts, outcome, ms }: RequestDone, recovery: Recovery | undefined): Counts {
  const counts = noCounts();
  counts.requests = 1;
  counts.ms = whole(ms);
  counts.failed = Number(outcome === 'failed');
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
  if (!recovery) {
    counts.answers = Number(first.calls.length === 0);
    return counts;
  }
  const { result } = recovery;
  if (first.faults.length === 0) {
    counts.suspected = 1;
    counts.suspectedToCall = Number(result === 'call');
    counts.suspectedToAnswer = Number(result === 'answer');
    return counts;
  }
  counts.faulty = 1;
  counts.repairable = Number(first.repair?.applied === false);
  counts.handedBack = Number(result === 'handed_back');
  const wasRetried = attempts.length > 1;
  if (outcome === 'repaired' || outcome === 'retried') {
    counts[wasRetried ? 'retried' : 'repaired'] = 1;
    if (!wasRetried) counts.repairedToAnswer = Number(result !== 'call');
    else if (result !== 'call') counts[result === 'empty' ? 'retriedToEmpty' : 'retriedToAnswer'] = 1;
  } else if (wasRetried && outcome !== 'failed') counts.exhausted = 1;
  else if (outcome === 'rejected') counts.refused = 1;
  return counts;
}

// Limits checking by the work that it does. Work is counted, not timed, so a verdict is the same on a busy machine.
// Only work that can grow faster than its input is counted. The limits on size bound the rest.
import { LIMITS } from '../core/limits.ts';

/** A stated limit was reached. The message completes "could not be checked: ". */
export class LimitError extends Error {}

const UNITS = {
  schemaSteps: 'steps through a schema',
  patternSteps: 'steps through a pattern',
  textSteps: 'steps through text',
};

/** The share of each limit that a check may use on the thread that serves requests. */
export const MAIN_THREAD_SHARE = 1 / 1000;

/** The steps that are left to the check that is running. */
interface Budget extends Record<keyof typeof UNITS, number> {
  /** The share of the limits that it started with. */
  share: number;
}

const NEEDS_LARGER_SHARE = Symbol('the work needs a larger share of the limits');

let budget: Budget | undefined;

function withBudget<Result>(share: number, work: () => Result): Result {
  const outer = budget;
  budget = {
    share,
    schemaSteps: LIMITS.schemaSteps * share,
    patternSteps: LIMITS.patternSteps * share,
    textSteps: LIMITS.textSteps * share,
  };
  try {
    return work();
  } finally {
    budget = outer;
  }
}

/** Counts the parts of a schema or value that were visited, or the characters that were read. Throws past the limit. */
export function countSteps(unit: keyof typeof UNITS, steps: number): void {
  if (!budget) return;
  budget[unit] -= steps;
  if (budget[unit] >= 0) return;
  if (budget.share < 1) throw NEEDS_LARGER_SHARE;
  throw new LimitError(`checking takes more than ${LIMITS[unit] / 1e6} million ${UNITS[unit]}`);
}

/** Sends the running check to a worker if it is on the thread that serves requests. This never changes a verdict. */
export function leaveMainThread(): void {
  if (budget?.share === MAIN_THREAD_SHARE) throw NEEDS_LARGER_SHARE;
}

/** Gives work whose result is cached steps of its own, so that a verdict cannot depend on what the cache holds. */
export const countedApart = <Result>(work: () => Result): Result => withBudget(budget?.share ?? 1, work);

/** Runs `work` with one budget for all that it does, unless it is part of a check that already has one. */
export const countedTogether = <Result>(work: () => Result): Result => (budget ? work() : withBudget(1, work));

/** Whether JavaScript ran out of stack, or refused to make so large a string or collection. */
export const isEngineLimit = (error: unknown): boolean =>
  error instanceof RangeError && /call stack|Invalid string length|maximum size|BigInt size/i.test(error.message);

/** Runs `work`, or gives `otherwise` if it reaches a limit. Any other error is a bug, and is thrown on. */
export function withinLimits<Result>(work: () => Result, otherwise: (reason: string) => Result): Result {
  try {
    return countedTogether(work);
  } catch (error) {
    if (error instanceof LimitError) return otherwise(error.message);
    if (!isEngineLimit(error)) throw error;
    // A worker has a larger stack, so it decides.
    leaveMainThread();
    return otherwise('the schema or a value is too large or too complex');
  }
}

/** Runs `work` with a share of the limits. Gives undefined if it needs more, and then it may be run again elsewhere. */
export function tryWithShare<Result>(share: number, work: () => Result): { result: Result } | undefined {
  try {
    return { result: withBudget(share, work) };
  } catch (error) {
    if (error === NEEDS_LARGER_SHARE) return undefined;
    throw error;
  }
}

/** Runs work that may be left undone. Gives undefined if it needs more than `share`, or reaches any other limit. */
export const runIfAffordable = <Result>(share: number, work: () => Result): Result | undefined =>
  tryWithShare(share, () => withinLimits<Result | undefined>(work, () => undefined))?.result;

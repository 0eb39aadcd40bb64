// A watchdog can stop any code at a deadline, but starting one costs more than a whole small request.
// So work first runs without it, and counts its worst case. If that grows large it starts again, watched.
import { createContext, Script } from 'node:vm';
import { LIMITS } from '../core/limits.ts';

/** A stated limit was reached. The message completes "could not be checked: ". */
export class LimitError extends Error {}

/** In steps of about a nanosecond, like every cost that is spent. */
const UNWATCHED_STEPS = 10_000_000;
/** How long before the watchdog strikes `needTime` already refuses. */
const MARGIN_MS = 5;
const START_AGAIN = Symbol('start again');
const OUT_OF_TIME = new LimitError(`checking takes more than ${LIMITS.checkMs} ms`);
const CALL_WORK = new Script('work()');

let context: { work?: () => unknown } | undefined;
let isRunning = false;
let stepsLeft = Number.POSITIVE_INFINITY;
let watchedUntil = Number.POSITIVE_INFINITY;

/** Declares the most that the next piece of work can cost. */
export function spend(steps: number): void {
  stepsLeft -= steps;
  if (stepsLeft < 0) throw START_AGAIN;
}

/** Comes before work whose cost is not worth counting. */
export const needWatchdog = (): void => spend(UNWATCHED_STEPS + 1);

/** Comes before a change to what requests share, which the watchdog must not leave half done. */
export function needTime(): void {
  if (performance.now() + MARGIN_MS > watchedUntil) throw OUT_OF_TIME;
}

function watched<Result>(deadline: number, work: () => Result): Result {
  context ??= createContext();
  context.work = work;
  stepsLeft = Number.POSITIVE_INFINITY;
  watchedUntil = deadline;
  try {
    // Timers count whole milliseconds and may strike one early. Whatever comes next must find the deadline passed.
    const timeout = Math.min(Math.max(Math.ceil(deadline - performance.now()) + 1, 1), 2 ** 31);
    return CALL_WORK.runInContext(context, { timeout });
  } catch (error) {
    throw (error as NodeJS.ErrnoException).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT' ? OUT_OF_TIME : error;
  } finally {
    context.work = undefined;
    watchedUntil = Number.POSITIVE_INFINITY;
  }
}

/**
 * Runs `work`, perhaps twice, and throws a LimitError if it cannot end by `deadline`, a `performance.now()` time
 * that is a full check away unless given. Inside other such work it is simply part of that, so only the outermost caller needs to know the deadline.
 */
export function within<Result>(deadline: number | undefined, work: () => Result): Result {
  if (isRunning) return work();
  const now = performance.now();
  if (deadline !== undefined && now > deadline) throw OUT_OF_TIME;
  isRunning = true;
  stepsLeft = UNWATCHED_STEPS;
  try {
    return work();
  } catch (error) {
    if (error !== START_AGAIN) throw error;
    return watched(deadline ?? now + LIMITS.checkMs, work);
  } finally {
    isRunning = false;
    stepsLeft = Number.POSITIVE_INFINITY;
  }
}

/** As `within`, but work that cannot end gives `otherwise`. A plain `catch` would also swallow the new start. */
export function tryWithin<Result>(
  deadline: number | undefined,
  work: () => Result,
  otherwise: (reason: string) => Result,
): Result {
  try {
    return within(deadline, work);
  } catch (error) {
    if (error === START_AGAIN) throw error;
    // Besides the stated limits, the engine has its own, such as its stack.
    return otherwise(error instanceof LimitError ? error.message : 'the schema or a value is too large or too complex');
  }
}

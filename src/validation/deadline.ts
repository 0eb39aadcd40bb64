// Enforces the time limit on checking. A watchdog (the timeout of `node:vm`) can stop any code, but starting one costs
// more than a whole small request. So work first runs without it and adds up its worst-case cost with `spend`. If the
// total grows large, the work is abandoned and run again under the watchdog.
import { createContext, Script } from 'node:vm';
import { LIMITS } from '../core/limits.ts';

/** A stated limit was reached. The message completes "could not be checked: ". */
export class LimitError extends Error {}

/** How much work may run without the watchdog. A step, here and in every call to `spend`, is about a nanosecond. */
const UNWATCHED_STEPS = 10_000_000;
/** `needTime` throws when the deadline is closer than this. */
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

/** Call this before work whose cost cannot be estimated, so that it runs under the watchdog. */
export const needWatchdog = (): void => spend(UNWATCHED_STEPS + 1);

/** Call this before changing state that requests share. It throws if the watchdog could interrupt the change. */
export function needTime(): void {
  if (performance.now() + MARGIN_MS > watchedUntil) throw OUT_OF_TIME;
}

function watched<Result>(deadline: number, work: () => Result): Result {
  context ??= createContext();
  context.work = work;
  stepsLeft = Number.POSITIVE_INFINITY;
  watchedUntil = deadline;
  try {
    // Timers count whole milliseconds and may fire one early. One is added so that later code finds the deadline
    // passed.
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
 * Runs `work`, perhaps twice, and throws a LimitError if it cannot end by `deadline`. That is a `performance.now()`
 * time, by default `LIMITS.checkMs` from now. A nested call shares the deadline of the outermost one.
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

/**
 * Like `within`, but returns `otherwise` if the work fails. A plain `catch` would also swallow the signal to restart.
 */
export function tryWithin<Result>(
  deadline: number | undefined,
  work: () => Result,
  otherwise: (reason: string) => Result,
): Result {
  try {
    return within(deadline, work);
  } catch (error) {
    if (error === START_AGAIN) throw error;
    // Any other error is taken for one of JavaScript's own limits, such as the size of the stack.
    return otherwise(error instanceof LimitError ? error.message : 'the schema or a value is too large or too complex');
  }
}

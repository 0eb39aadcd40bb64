import { didYouMean } from '../../util/text/similarity.ts';
import { spend } from '../deadline.ts';

/** For one rule in one schema. Searching its names for every mistake would take quadratic time. */
export const MAX_SUGGESTIONS = 20;
const STEPS_PER_NAME = 2000;

/** The name that `written` was most likely meant to be, if any is as close as `limit`, a share of its letters. */
export function meant(written: string, names: Iterable<string>, limit = 0.4): string | undefined {
  const candidates = [...names];
  spend(candidates.length * STEPS_PER_NAME);
  return didYouMean(written, candidates, limit);
}

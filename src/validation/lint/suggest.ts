import { didYouMean } from '../../util/text/similarity.ts';
import { spend } from '../deadline.ts';

/**
 * The most "did you mean" searches for one rule in one schema. A search for every mistake would take quadratic time.
 */
export const MAX_SUGGESTIONS = 20;
const STEPS_PER_NAME = 2000;

/**
 * The name that `written` most likely misspells, if there is one that differs in less than the share `limit` of its
 * letters.
 */
export function suggestName(written: string, names: Iterable<string>, limit = 0.4): string | undefined {
  const candidates = [...names];
  spend(candidates.length * STEPS_PER_NAME);
  return didYouMean(written, candidates, limit);
}

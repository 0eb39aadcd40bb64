import { didYouMean } from '../../util/text/similarity.ts';

/**
 * The most "did you mean" searches for one rule in one schema. A search for every mistake would take quadratic time.
 */
export const MAX_SUGGESTIONS = 20;

/**
 * The name that `written` most likely misspells, if there is one that differs in less than the share `limit` of its
 * letters.
 */
export function suggestName(written: string, names: Iterable<string>, limit = 0.4): string | undefined {
  const candidates = [...names];
  return didYouMean(written, candidates, limit);
}

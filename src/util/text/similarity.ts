// Comparing names that a model or a person may have misspelt.
import { distance } from 'fastest-levenshtein';

/** Edit distance takes quadratic time, so only this much of a name is compared. */
const COMPARED_LENGTH = 100;

/** A name without its case and separators, so that `getUser`, `get_user` and `Get-User` are equal. */
export const foldName = (name: string): string => name.toLowerCase().replace(/[\s._\\-]/g, '');

/**
 * Scores two names from 0 (equal once folded) to 1 (nothing in common). The score is halved if one contains the other.
 */
export function nameDistance(name: string, other: string): number {
  const a = foldName(name.slice(0, COMPARED_LENGTH));
  const b = foldName(other.slice(0, COMPARED_LENGTH));
  const share = distance(a, b) / Math.max(a.length, b.length, 1);
  return a.includes(b) || b.includes(a) ? share / 2 : share;
}

/** The values with those most like `name` first. */
export const nearestFirst = <Value>(values: readonly Value[], name: string): Value[] =>
  values
    .map((value) => ({ value, score: typeof value === 'string' ? nameDistance(value, name) : 1 }))
    .sort((a, b) => a.score - b.score)
    .map(({ value }) => value);

/**
 * The name that `written` was most likely meant to be, if any is nearer than `limit`.
 * A dotted name, such as `upstream.apiKey`, is also compared by its last part.
 */
export function didYouMean(written: string, names: Iterable<string>, limit = Infinity): string | undefined {
  let best: string | undefined;
  let least = limit;
  for (const name of names) {
    const score = Math.min(nameDistance(written, name), nameDistance(written, name.replace(/.*\./, '')));
    if (score < least) [best, least] = [name, score];
  }
  return best;
}

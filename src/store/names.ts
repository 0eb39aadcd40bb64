import type { LabelValues } from '../util/label-values.ts';
import { clip } from '../util/text/clip.ts';

/** Replaces every tool name that a model made up, in the store and in the metrics. */
export const UNDECLARED = '(undeclared)';
/** Stands for a missing label or model. */
export const NONE = '(none)';

/**
 * Makes a name that both databases can hold and index: short, with no NUL and no lone surrogate. The result is a copy,
 * because a slice would keep a huge original in memory.
 */
export function storedName(name: string, maxLength = 128): string {
  return Buffer.from(clip(name, maxLength)).toString().replaceAll('\0', '\ufffd');
}

/** Replaces array indexes with a star, so that `/items/0/qty` and `/items/7/qty` count as one argument. */
export const storedPath = (path: string | null): string => storedName(path?.replace(/\/\d+(?=\/|$)/g, '/*') ?? '');

/**
 * Returns the stored form of `name`, or `(other)` if `values` is full. Most names are already known, and need not be
 * copied.
 */
export const admit = (values: LabelValues, name: string): string =>
  values.known(name) === name ? name : values.admit(storedName(name));

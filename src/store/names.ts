import type { LabelValues } from '../util/label-values.ts';

/** Stands for every name that a model made up. */
export const UNDECLARED = '(undeclared)';
/** Stands for a missing label or model. */
export const NONE = '(none)';

/**
 * A name that both databases can hold and index: short, with no NUL and no lone surrogate.
 * It is a copy, because a slice would keep a huge original in memory.
 */
export function storedName(name: string, maxLength = 128): string {
  const short = name.length > maxLength ? `${name.slice(0, maxLength - 1)}…` : name;
  return Buffer.from(short).toString().replaceAll('\0', '\ufffd');
}

/** `/items/0/qty` and `/items/7/qty` are one argument. */
export const storedPath = (path: string | null): string => storedName(path?.replace(/\/\d+(?=\/|$)/g, '/*') ?? '');

/** The stored name if there is room for it among `values`. Most names are known, and need no copy. */
export const admit = (values: LabelValues, name: string): string =>
  values.known(name) === name ? name : values.admit(storedName(name));

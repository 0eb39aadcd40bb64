import { LIMITS } from '../../core/limits.ts';
import { BigNumber } from '../../util/json/big-number.ts';
import type { Scan } from '../../util/json/scan.ts';
import { type Fields, isContainer } from '../../util/json/value.ts';
import { LimitError } from '../work.ts';

export interface Size {
  values: number;
  keys: number;
  /** The total length of all strings, keys and big numbers. */
  characters: number;
}

export const tooDeep = () => new LimitError(`the arguments are nested more than ${LIMITS.depth} deep`);

/** Throws a LimitError if the scanned JSON has too many keys or values to be parsed. */
export function checkCounts({ keys, values }: Scan): void {
  if (keys > LIMITS.keys || values > LIMITS.values)
    throw new LimitError(`there are more than ${LIMITS.keys} keys or ${LIMITS.values} values`);
}

function add(size: Size, value: unknown, depth: number): void {
  size.values++;
  if (typeof value === 'string') size.characters += value.length;
  else if (value instanceof BigNumber) size.characters += value.text.length;
  if (!isContainer(value)) return;
  if (depth >= LIMITS.depth) throw tooDeep();
  if (Array.isArray(value)) {
    for (const item of value) add(size, item, depth + 1);
    return;
  }
  const keys = Object.keys(value);
  size.keys += keys.length;
  for (const key of keys) {
    size.characters += key.length;
    add(size, (value as Fields)[key], depth + 1);
  }
}

/** Counts the parts of a parsed value. Throws a LimitError if it is nested too deep. */
export function measure(value: unknown): Size {
  const size = { values: 0, keys: 0, characters: 0 };
  add(size, value, 0);
  return size;
}

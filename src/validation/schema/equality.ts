import { BigNumber, spellNumber } from '../../util/json/big-number.ts';
import { isObject } from '../../util/json/value.ts';

/** Gives a text that two values share exactly when JSON Schema calls them equal, so that a Set can compare them. */
export function equalityKey(value: unknown): string {
  if (value instanceof BigNumber) return spellNumber(value.text);
  if (Array.isArray(value)) return `[${value.map(equalityKey).join()}]`;
  if (!isObject(value)) return typeof value === 'string' ? JSON.stringify(value) : String(value);
  const members = Object.keys(value).sort();
  return `{${members.map((key) => `${JSON.stringify(key)}:${equalityKey(value[key])}`).join()}}`;
}

/** The positions of the first two equal items. */
export function findRepeat(items: readonly unknown[]): [number, number] | undefined {
  const positions = new Map<string, number>();
  for (const [position, item] of items.entries()) {
    const text = equalityKey(item);
    const earlier = positions.get(text);
    if (earlier !== undefined) return [earlier, position];
    positions.set(text, position);
  }
  return undefined;
}

/** Returns a function that tests whether a value equals one of `values`. */
export function memberOf(values: readonly unknown[]): (value: unknown) => boolean {
  const isScalar = (value: unknown) => typeof value !== 'object' || value === null;
  const scalars = new Set(values.filter(isScalar));
  const others = new Set(values.filter((value) => !isScalar(value)).map(equalityKey));
  return (value) => (isScalar(value) ? scalars.has(value) : others.size > 0 && others.has(equalityKey(value)));
}

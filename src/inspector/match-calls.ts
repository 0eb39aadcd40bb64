// Finds which call of a retry or repair stands for which earlier call. A model may drop, add or reorder calls, so
// their positions say nothing.

import type { RecordedCall } from '../core/events.ts';
import { Json } from '../util/json/json.ts';
import { childPointer } from '../util/json/pointer.ts';

export interface EarlierCall {
  call: RecordedCall;
  faultPaths: string[];
}

export interface Match extends EarlierCall {
  /** The paths of values that had no fault, and are different or gone all the same. */
  changedPaths: string[];
  /** How many values that had no fault are still the same. */
  kept: number;
}

/** Anything deeper is compared as one text. */
const DEPTH = 12;

/** Whether one pointer is the other, or lies inside it. */
export const overlaps = (a: string, b: string): boolean => `${a}/`.startsWith(`${b}/`) || `${b}/`.startsWith(`${a}/`);

/** Each value of the arguments by its path. Arguments that were not kept, or are not JSON, have none. */
function valuesOf({ arguments: text = '' }: RecordedCall): Map<string, string> {
  const values = new Map<string, string>();
  function visit(json: Json, path: string, depth: number): void {
    if ((json.kind === 'object' || json.kind === 'array') && depth < DEPTH)
      for (const { key, value } of json.members()) visit(value, childPointer(path, key), depth + 1);
    else values.set(path, json.kind === 'string' ? JSON.stringify(json.parse()) : json.text);
  }
  const json = Json.tryRead(text);
  if (json?.kind === 'object') visit(json, '', 0);
  return values;
}

/** Returns each later call's match, if it has one. The most alike are paired first, and each call at most once. */
export function matchCalls(earlier: EarlierCall[], later: RecordedCall[]): (Match | undefined)[] {
  const laterValues = later.map(valuesOf);
  const pairs = earlier.flatMap(({ call, faultPaths }) => {
    const valid = [...valuesOf(call)].filter(([path]) => !faultPaths.some((faulty) => overlaps(faulty, path)));
    const changedIn = (index: number) => valid.filter(([path, value]) => laterValues[index]?.get(path) !== value);
    return later.flatMap(({ name }, index) => {
      if (name !== call.name && call.declared) return [];
      const changed = changedIn(index).length;
      const match = (): Match => {
        const changedPaths = changedIn(index).map(([path]) => path);
        return { call, faultPaths, changedPaths, kept: valid.length - changed };
      };
      return { call, index, isRenamed: Number(name !== call.name), likeness: valid.length - 2 * changed, match };
    });
  });
  pairs.sort((a, b) => a.isRenamed - b.isRenamed || b.likeness - a.likeness);

  const matches: (Match | undefined)[] = later.map(() => undefined);
  const taken = new Set<RecordedCall>();
  for (const { call, index, match } of pairs) {
    if (matches[index] || taken.has(call)) continue;
    matches[index] = match();
    taken.add(call);
  }
  return matches;
}

import type { Json } from '../../../util/json/json.ts';
import { pointerKeys } from '../../../util/json/pointer.ts';
import type { Violation } from '../../../validation/schema/violation.ts';
import { OMIT, type ValueStep } from './step.ts';

/** The violations at one value, and below it by key. */
interface Place {
  violations: Violation[];
  below?: Map<string, Place>;
}

/** Looking up each pointer by itself would take quadratic time in a long list. */
function placesOf(violations: readonly Violation[]): Place {
  const root: Place = { violations: [] };
  for (const violation of violations) {
    let place = root;
    for (const key of pointerKeys(violation.path)) {
      place.below ??= new Map();
      const next = place.below.get(key) ?? { violations: [] };
      place.below.set(key, next);
      place = next;
    }
    place.violations.push(violation);
  }
  return root;
}

interface Repairing {
  steps: readonly ValueStep[];
  /** Collects the names of the steps that changed something. */
  used: Set<string>;
}

function repairValue(value: Json, { violations }: Place, canOmit: boolean, { steps, used }: Repairing) {
  for (const violation of violations) {
    for (const step of steps) {
      const repaired = step.apply(value, violation);
      if (!repaired || (repaired === OMIT && !canOmit)) continue;
      used.add(step.name);
      return repaired;
    }
  }
  return undefined;
}

type Edit = [part: Json, value: Json];

/** Adds the edits inside `parent` to `edits`, so that the text is copied once. */
function collectEdits(parent: Json, { below }: Place, repairing: Repairing, edits: Edit[]): void {
  if (!below) return;
  const first = edits.length;
  const omitted: [string, undefined][] = [];
  for (const { key, value } of parent.members()) {
    const place = below.get(key);
    if (!place) continue;
    const repaired = repairValue(value, place, parent.kind === 'object', repairing);
    if (repaired === OMIT) omitted.push([key, undefined]);
    else if (repaired) edits.push([value, repaired]);
    else collectEdits(value, place, repairing, edits);
  }
  if (omitted.length === 0) return;
  // Removing a member rewrites its whole object, which then carries the edits inside it.
  const edited = edits.length > first ? parent.replace(edits.splice(first)) : parent;
  edits.push([parent, edited.with(Object.fromEntries(omitted))]);
}

/** The arguments with each refused value that a step can repair replaced, or undefined if there is none. */
export function repairValues(json: Json, violations: readonly Violation[], repairing: Repairing): Json | undefined {
  const edits: Edit[] = [];
  collectEdits(json, placesOf(violations), repairing, edits);
  return edits.length > 0 ? json.replace(edits) : undefined;
}

import { Explainer } from './explain.ts';
import type { Graph } from './graph.ts';
import { measure } from './measure.ts';
import { Run } from './run.ts';
import { findUndeclared } from './undeclared.ts';
import { invalid, type Refusal, type Violation } from './violation.ts';

/** A graph with the length of its schema's text. */
export type Reading = Graph & { length: number };

/** Finding the words may hold each part of the value against each character of the schema. */
const STEPS_PER_PAIR = 10;

export function validate({ root, length }: Reading, value: unknown, rejectUnknown: boolean, max: number): Violation[] {
  const size = measure(value);
  const run = new Run(size);
  const passes = run.passes(root, value);
  if (passes && !rejectUnknown) return [];
  const stepsPerNode = length * (size.values + size.characters / 32) * STEPS_PER_PAIR;
  const at = { value, path: '', entry: root };
  const found = new Map<string, Violation>();
  const collect = (violations: Iterable<Refusal>) => {
    for (const { demand: _demand, ...violation } of violations) {
      if (found.size >= max) return;
      // Several schemas may refuse the same key or type, each in its own words.
      const key = violation.code === 'invalid_value' ? violation.message : violation.code + violation.path;
      if (!found.has(key)) found.set(key, violation);
    }
  };
  if (!passes) collect(new Explainer(run, max, stepsPerNode).explain(root, at));
  // The verdict never rests on there being words for it.
  if (!passes && found.size === 0) collect([invalid(at, '', 'fit the schema')]);
  if (rejectUnknown) collect(findUndeclared(run, [root], at));
  return [...found.values()];
}

import { Evaluation } from './evaluation.ts';
import { Explainer } from './explain.ts';
import type { Graph } from './graph.ts';
import { measure } from './measure.ts';
import { findUndeclared } from './undeclared.ts';
import { type ExplainedViolation, invalid, type Violation } from './violation.ts';

/** A graph with the length of its schema's text. */
export type SizedGraph = Graph & { length: number };

/**
 * Wording a violation may, at worst, compare every part of the value with every part of the schema. Its cost is
 * therefore estimated as the product of their sizes, times this.
 */
const STEPS_PER_PAIR = 10;

export function validate(
  { root, length }: SizedGraph,
  value: unknown,
  rejectUnknown: boolean,
  max: number,
): Violation[] {
  const size = measure(value);
  const evaluation = new Evaluation(size);
  const passes = evaluation.passes(root, value);
  if (passes && !rejectUnknown) return [];
  const stepsPerNode = length * (size.values + size.characters / 32) * STEPS_PER_PAIR;
  const at = { value, path: '', entry: root };
  const found = new Map<string, Violation>();
  const collect = (violations: Iterable<ExplainedViolation>) => {
    for (const { requirement: _requirement, ...violation } of violations) {
      if (found.size >= max) return;
      // Several schemas may refuse the same key or type, each in its own words.
      const key = violation.code === 'invalid_value' ? violation.message : violation.code + violation.path;
      if (!found.has(key)) found.set(key, violation);
    }
  };
  if (!passes) collect(new Explainer(evaluation, max, stepsPerNode).explain(root, at));
  // A value that failed must stay refused, even if no specific message was found for it.
  if (!passes && found.size === 0) collect([invalid(at, '', 'fit the schema')]);
  if (rejectUnknown) collect(findUndeclared(evaluation, [root], at));
  return [...found.values()];
}

import { countSteps } from '../work.ts';
import { Evaluation } from './evaluation.ts';
import { Explainer } from './explain.ts';
import type { Graph } from './graph.ts';
import { measure } from './measure.ts';
import type { Node } from './node.ts';
import { findUndeclared } from './undeclared.ts';
import { type ExplainedViolation, invalid, type Violation } from './violation.ts';

/** A graph with what validation derives from it once. */
export interface CompiledGraph extends Graph {
  /** How many subschemas and listed values it has. Wording one violation may go through all of them. */
  size: number;
  /** The same schema read to the letter, if that reading can accept a value that this one refuses. */
  toTheLetter?: () => Graph;
}

function violationsOf(root: Node, size: number, value: unknown, rejectUnknown: boolean, max: number): Violation[] {
  const evaluation = new Evaluation();
  const passes = evaluation.passes(root, value);
  if (passes && !rejectUnknown) return [];
  const at = { value, path: '', entry: root };
  const found = new Map<string, Violation>();
  const collect = (violations: Iterable<ExplainedViolation>) => {
    for (const { requirement: _requirement, ...violation } of violations) {
      if (found.size >= max) return;
      countSteps('schemaSteps', size);
      // Several schemas may refuse the same key or type, each in its own words.
      const key = violation.code === 'invalid_value' ? violation.message : violation.code + violation.path;
      if (!found.has(key)) found.set(key, violation);
    }
  };
  if (!passes) collect(new Explainer(evaluation, max).explain(root, at));
  // A value that failed must stay refused, even if no specific message was found for it.
  if (!passes && found.size === 0) collect([invalid(at, '', 'fit the schema')]);
  if (rejectUnknown) collect(findUndeclared(evaluation, [root], at));
  return [...found.values()];
}

export function validate(graph: CompiledGraph, value: unknown, rejectUnknown: boolean, max: number): Violation[] {
  // This refuses a value that is nested too deep.
  measure(value);
  const violations = violationsOf(graph.root, graph.size, value, rejectUnknown, max);
  const literal = violations.length > 0 ? graph.toTheLetter?.() : undefined;
  return literal && violationsOf(literal.root, graph.size, value, rejectUnknown, 1).length === 0 ? [] : violations;
}

// Guesses which branch of a failed union the model meant, so that the message can describe that branch alone.

import { LIMITS } from '../../core/limits.ts';
import { type Fields, isObject } from '../../util/json/value.ts';
import { type Allowed, allowedFor, anyOf } from './allowed.ts';
import { memberOf } from './equality.ts';
import type { Evaluation } from './evaluation.ts';
import { conjuncts, declaredNames, type Edge, type Node, requiredNames } from './node.ts';

/** A property whose fixed values tell the branches apart, such as `kind`. */
interface Discriminator {
  name: string;
  allowed: Allowed;
  /** The property's value in the arguments, or undefined if it is missing. */
  value: unknown;
  /** The branches that allow this value. */
  selected: Edge[];
}

export function findDiscriminator(branches: readonly Edge[], value: Fields): Discriminator | undefined {
  const [first] = branches;
  for (const name of first && branches.length > 1 ? declaredNames(conjuncts(first.node)) : []) {
    const options = branches.map(({ node }) => allowedFor(node, name));
    const allowed = anyOf(options);
    if (!allowed.values || options.every(({ values }) => values?.length === allowed.values?.length)) continue;
    if (Object.hasOwn(value, name)) {
      const selected = branches.filter((_, index) => memberOf(options[index]?.values ?? [])(value[name]));
      return { name, allowed, value: value[name], selected };
    }
    if (branches.every(({ node }) => requiredNames(node).includes(name)))
      return { name, allowed, value: undefined, selected: [] };
  }
  return undefined;
}

/**
 * Lower is a better fit. Each of the branch's own errors adds 1, and each key of the value that it declares takes off
 * 2.
 */
function mismatchScore(evaluation: Evaluation, node: Node, value: unknown): number {
  const nodes = conjuncts(node);
  const errors = nodes.flatMap((each) => evaluation.errors(each, value, LIMITS.faults));
  const known = isObject(value) ? declaredNames(nodes).filter((name) => Object.hasOwn(value, name)) : [];
  return errors.filter(({ params }) => params.edges?.[0].keyword !== 'allOf').length - 2 * known.length;
}

/** The branches that fit best, in the schema's order. */
export function closestBranches(evaluation: Evaluation, branches: readonly Edge[], value: unknown): Edge[] {
  const scores = branches.map(({ node }) => mismatchScore(evaluation, node, value));
  const best = scores.reduce((a, b) => Math.min(a, b));
  return branches.filter((_, index) => scores[index] === best);
}

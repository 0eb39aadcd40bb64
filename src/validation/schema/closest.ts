// Which branch of a failed union the model most likely meant.

import { LIMITS } from '../../core/limits.ts';
import { type Fields, isObject } from '../../util/json/value.ts';
import { type Allowed, allowedFor, anyOf } from './allowed.ts';
import { oneOfThese } from './equality.ts';
import { conjuncts, declaredNames, type Edge, type Node, requiredNames } from './node.ts';
import type { Run } from './run.ts';

/** A property whose fixed values tell the branches apart, such as `kind`. */
interface Tag {
  name: string;
  allowed: Allowed;
  /** Undefined if it is missing. */
  value: unknown;
  /** The branches that the value's own tag selects. */
  selected: Edge[];
}

export function findTag(branches: readonly Edge[], value: Fields): Tag | undefined {
  const [first] = branches;
  for (const name of first && branches.length > 1 ? declaredNames(conjuncts(first.node)) : []) {
    const options = branches.map(({ node }) => allowedFor(node, name));
    const allowed = anyOf(options);
    if (!allowed.values || options.every(({ values }) => values?.length === allowed.values?.length)) continue;
    if (Object.hasOwn(value, name)) {
      const selected = branches.filter((_, index) => oneOfThese(options[index]?.values ?? [])(value[name]));
      return { name, allowed, value: value[name], selected };
    }
    if (branches.every(({ node }) => requiredNames(node).includes(name)))
      return { name, allowed, value: undefined, selected: [] };
  }
  return undefined;
}

/** Each key that the branch knows speaks for it, and each of its own errors, less strongly, against it. */
function misfit(run: Run, node: Node, value: unknown): number {
  const nodes = conjuncts(node);
  const errors = nodes.flatMap((each) => run.errors(each, value, LIMITS.faults));
  const known = isObject(value) ? declaredNames(nodes).filter((name) => Object.hasOwn(value, name)) : [];
  return errors.filter(({ params }) => params.edges?.[0].keyword !== 'allOf').length - 2 * known.length;
}

/** The branches that fit best, in the schema's order. */
export function closest(run: Run, branches: readonly Edge[], value: unknown): Edge[] {
  const scores = branches.map(({ node }) => misfit(run, node, value));
  const best = scores.reduce((a, b) => Math.min(a, b));
  return branches.filter((_, index) => scores[index] === best);
}

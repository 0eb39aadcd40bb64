import { asObject, isContainer, isObject } from '../../util/json/value.ts';
import { clip } from '../../util/text/clip.ts';
import { either } from '../../util/text/plural.ts';
import { type Allowed, allowedBy, anyOf } from './allowed.ts';
import { closestBranches, findDiscriminator } from './closest-branch.ts';
import { describe, list } from './describe.ts';
import type { Evaluation } from './evaluation.ts';
import { type Edge, type Node, requiredNames } from './node.ts';
import { includesType, typeOf } from './types.ts';
import { type ExplainedViolation, type FailedValue, invalid, memberPath, missing, notInEnum } from './violation.ts';

/** What this file needs from the explainer that calls it, since a branch is a schema like any other. */
export interface BranchExplainer {
  readonly evaluation: Evaluation;
  explain(node: Node, at: FailedValue): Iterable<ExplainedViolation>;
  wrongType(at: FailedValue, schemaPath: string, ...narrower: Allowed[]): ExplainedViolation;
}

const MAX_ALTERNATIVES = 4;
const MAX_LENGTH = 500;

/** Explains a value that fails `oneOf` because several branches accept it. */
function overlap(passing: readonly Edge[], schemaPath: string, at: FailedValue): ExplainedViolation {
  const [first = [], second = []] = passing.slice(0, 2).map(({ node }) => requiredNames(node));
  const only = (names: string[], others: string[]) => names.filter((name) => !others.includes(name));
  const [a, b] = [only(first, second), only(second, first)];
  return isObject(at.value) && a.length > 0 && b.length > 0
    ? invalid(at, schemaPath, `have either ${list(a)} or ${list(b)}, not both`)
    : invalid(
        at,
        schemaPath,
        'fit exactly one of its alternatives',
        `${describe(at.value)}, which fits ${passing.length}`,
      );
}

/** A scalar does not show which branch was meant, so one message lists what each branch requires. */
function alternatives(
  explainer: BranchExplainer,
  branches: readonly Edge[],
  schemaPath: string,
  at: FailedValue,
): ExplainedViolation {
  const firsts = branches.slice(0, MAX_ALTERNATIVES).flatMap(({ node }) => {
    const [first] = explainer.explain(node, { ...at, branch: node });
    return first ?? [];
  });
  const requirements = new Set(firsts.flatMap(({ requirement }) => requirement ?? []));
  const violation = invalid(
    at,
    schemaPath,
    clip(either([...requirements]), MAX_LENGTH) || 'fit one of its alternatives',
    describe(at.value),
  );
  const allowed = firsts.flatMap((first) => first.allowed ?? []);
  return allowed.length > 0 ? { ...violation, allowed } : violation;
}

/**
 * Gives the violations of the branch that fits best. If other keys would satisfy an equally close branch, the message
 * for the missing key offers them as an alternative.
 */
function* explainClosest(
  explainer: BranchExplainer,
  branches: readonly Edge[],
  at: FailedValue,
): Generator<ExplainedViolation> {
  const [{ node }, ...others] = closestBranches(explainer.evaluation, branches, at.value) as [Edge, ...Edge[]];
  const lacks = (branch: Node) => requiredNames(branch).filter((name) => !Object.hasOwn(asObject(at.value), name));
  const own = lacks(node);
  const ways = others
    .slice(0, MAX_ALTERNATIVES)
    .map((other) => lacks(other.node).filter((name) => !own.includes(name)));
  const instead = clip([...new Set(ways.filter((names) => names.length > 0).map(list))].join(' or '), MAX_LENGTH);
  const needed = own.find((name) => !others.every((other) => lacks(other.node).includes(name)));
  for (const violation of explainer.explain(node, { ...at, branch: node })) {
    const hasWay = instead && needed !== undefined && violation.path === memberPath(at.path, needed);
    yield hasWay ? { ...violation, message: `${violation.message}; or give ${instead} instead` } : violation;
  }
}

/**
 * Explains a failed union. If the value's type or discriminator is wrong, that is the only violation; otherwise the
 * violations are those of the closest branch.
 */
export function explainUnion(
  explainer: BranchExplainer,
  branches: readonly Edge[],
  schemaPath: string,
  at: FailedValue,
): Iterable<ExplainedViolation> {
  const { value } = at;
  const passing = explainer.evaluation.passingEdges(branches, value);
  if (passing.length > 0) return [overlap(passing, schemaPath, at)];

  const allowedByAny = (edges: readonly Edge[]) => anyOf(edges.map(({ node }) => allowedBy(node)));
  const all = allowedByAny(branches);
  if (all.types.length === 0) return [notInEnum(at, schemaPath, all)];
  const fitting = branches.filter(({ node }) => includesType(allowedBy(node).types, typeOf(value)));
  if (fitting.length === 0) return [explainer.wrongType(at, schemaPath, all)];
  if (allowedByAny(fitting).values) {
    const listed = allowedByAny(branches.filter(({ node }) => allowedBy(node).values));
    return [
      notInEnum(
        at,
        schemaPath,
        listed,
        all.types.filter((type) => !listed.types.includes(type)),
      ),
    ];
  }
  if (!isContainer(value) && value !== null && fitting.length > 1)
    return [alternatives(explainer, fitting, schemaPath, at)];

  const tag = isObject(value) ? findDiscriminator(fitting, value) : undefined;
  if (!tag || tag.selected.length > 0) return explainClosest(explainer, tag?.selected ?? fitting, at);
  const located = { path: memberPath(at.path, tag.name), value: tag.value };
  return [
    tag.value === undefined
      ? missing(located.path, schemaPath, tag.allowed)
      : notInEnum(located, schemaPath, tag.allowed),
  ];
}

import { asObject, isContainer, isObject } from '../../util/json/value.ts';
import { clip } from '../../util/text/clip.ts';
import { either } from '../../util/text/plural.ts';
import { allowedBy, anyOf } from './allowed.ts';
import { closest, findTag } from './closest.ts';
import { describe, list } from './describe.ts';
import type { Case, Explainer } from './explain.ts';
import { type Edge, type Node, requiredNames } from './node.ts';
import { includesType, typeOf } from './types.ts';
import { invalid, memberPath, missing, notAmong, type Refusal } from './violation.ts';

const MAX_ALTERNATIVES = 4;
const MAX_LENGTH = 500;

/** For a value that several branches of `oneOf` accept. */
function overlap(passing: readonly Edge[], schemaPath: string, at: Case): Refusal {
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

/** A scalar gives no hint of what was meant, so what each branch asks for is said in one sentence. */
function alternatives(explainer: Explainer, branches: readonly Edge[], schemaPath: string, at: Case): Refusal {
  const firsts = branches.slice(0, MAX_ALTERNATIVES).flatMap(({ node }) => {
    const [first] = explainer.explain(node, { ...at, branch: node });
    return first ?? [];
  });
  const demands = new Set(firsts.flatMap(({ demand }) => demand ?? []));
  const refusal = invalid(
    at,
    schemaPath,
    clip(either([...demands]), MAX_LENGTH) || 'fit one of its alternatives',
    describe(at.value),
  );
  const allowed = firsts.flatMap((first) => first.allowed ?? []);
  return allowed.length > 0 ? { ...refusal, allowed } : refusal;
}

/** The faults of the branch that fits best. Where another would do as well with other keys, the first says so. */
function* explainClosest(explainer: Explainer, branches: readonly Edge[], at: Case): Generator<Refusal> {
  const [{ node }, ...others] = closest(explainer.run, branches, at.value) as [Edge, ...Edge[]];
  const lacks = (branch: Node) => requiredNames(branch).filter((name) => !Object.hasOwn(asObject(at.value), name));
  const own = lacks(node);
  const ways = others
    .slice(0, MAX_ALTERNATIVES)
    .map((other) => lacks(other.node).filter((name) => !own.includes(name)));
  const instead = clip([...new Set(ways.filter((names) => names.length > 0).map(list))].join(' or '), MAX_LENGTH);
  const needed = own.find((name) => !others.every((other) => lacks(other.node).includes(name)));
  for (const refusal of explainer.explain(node, { ...at, branch: node })) {
    const hasWay = instead && needed !== undefined && refusal.path === memberPath(at.path, needed);
    yield hasWay ? { ...refusal, message: `${refusal.message}; or give ${instead} instead` } : refusal;
  }
}

/** For a union that failed: one refusal if the value's type or tag says enough, or else those of the closest branch. */
export function explainUnion(
  explainer: Explainer,
  branches: readonly Edge[],
  schemaPath: string,
  at: Case,
): Iterable<Refusal> {
  const { value } = at;
  const passing = explainer.run.passing(branches, value);
  if (passing.length > 0) return [overlap(passing, schemaPath, at)];

  const allowedByAny = (edges: readonly Edge[]) => anyOf(edges.map(({ node }) => allowedBy(node)));
  const all = allowedByAny(branches);
  if (all.types.length === 0) return [notAmong(at, schemaPath, all)];
  const fitting = branches.filter(({ node }) => includesType(allowedBy(node).types, typeOf(value)));
  if (fitting.length === 0) return [explainer.wrongType(at, schemaPath, all)];
  if (allowedByAny(fitting).values) {
    const listed = allowedByAny(branches.filter(({ node }) => allowedBy(node).values));
    return [
      notAmong(
        at,
        schemaPath,
        listed,
        all.types.filter((type) => !listed.types.includes(type)),
      ),
    ];
  }
  if (!isContainer(value) && value !== null && fitting.length > 1)
    return [alternatives(explainer, fitting, schemaPath, at)];

  const tag = isObject(value) ? findTag(fitting, value) : undefined;
  if (!tag || tag.selected.length > 0) return explainClosest(explainer, tag?.selected ?? fitting, at);
  const spot = { path: memberPath(at.path, tag.name), value: tag.value };
  return [
    tag.value === undefined ? missing(spot.path, schemaPath, tag.allowed) : notAmong(spot, schemaPath, tag.allowed),
  ];
}

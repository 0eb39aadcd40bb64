// Implements `unknownArguments: reject`. An object's keys are declared by all the schemas that apply to it together.
// Adding `additionalProperties: false` to each schema would therefore refuse keys that a sibling in `allOf` declares.
import { isContainer, isObject } from '../../util/json/value.ts';
import { countSteps } from '../work.ts';
import type { Evaluation } from './evaluation.ts';
import {
  type Applicator,
  conjuncts,
  declaredNames,
  type Edge,
  edgesOf,
  memberEdges,
  type Node,
  reachableFrom,
  unevaluatedEdges,
} from './node.ts';
import { type LocatedValue, memberPath, unexpected, type Violation } from './violation.ts';

/** A schema with one of these keywords has its own rule for undeclared keys, which is left to decide. */
const ON_EXTRAS: Applicator[] = ['additionalProperties', 'unevaluatedProperties', 'propertyNames'];

/** Whether the schema lists the object's properties at all. An `anyOf` does so only if every fitting branch does. */
function listsProperties(evaluation: Evaluation, node: Node, value: unknown): boolean {
  countSteps('schemaSteps', 1);
  if (node.properties) return true;
  const edges = evaluation.applicableEdges(node, value).filter(({ keyword }) => keyword !== 'if');
  const lists = (edge: Edge) => listsProperties(evaluation, edge.node, value);
  const branches = edges.filter(({ keyword }) => keyword === 'anyOf');
  return (
    (branches.length > 0 && branches.every(lists)) || edges.some((edge) => edge.keyword !== 'anyOf' && lists(edge))
  );
}

function* undeclaredKeys(
  evaluation: Evaluation,
  entries: readonly Node[],
  nodes: readonly Node[],
  { value, path }: LocatedValue<object>,
): Generator<Violation> {
  if (nodes.some((node) => node.mayDeclareMore || ON_EXTRAS.some((keyword) => node.edges[keyword]))) return;
  const owner = entries.find((node) => listsProperties(evaluation, node, value));
  if (!owner) return;
  // A property may be named only in an `if`, and still counts as declared.
  const naming = [...nodes, ...nodes.flatMap((node) => edgesOf(node, 'if')).flatMap(({ node }) => conjuncts(node))];
  const declared = new Set(declaredNames(naming));
  countSteps('schemaSteps', declared.size);
  for (const key of Object.keys(value)) {
    countSteps('schemaSteps', declared.has(key) ? 1 : naming.length);
    if (declared.has(key) || naming.some((node) => memberEdges(node, key).length > 0)) continue;
    const { path: schemaPath } = nodes.find((node) => node.properties) ?? owner;
    yield unexpected(path, key, `${schemaPath}/properties`, naming);
  }
}

/** Finds the keys, at any depth of the value, that the schemas in `entries` do not declare. */
export function* findUndeclared(
  evaluation: Evaluation,
  entries: readonly Node[],
  { value, path }: LocatedValue,
): Generator<Violation> {
  if (!isContainer(value) || entries.length === 0) return;
  const nodes = reachableFrom(entries, (node) =>
    evaluation.applicableEdges(node, value).filter(({ keyword }) => keyword !== 'if'),
  );
  if (isObject(value)) yield* undeclaredKeys(evaluation, entries, nodes, { value, path });
  for (const [key, member] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
    if (!isContainer(member)) continue;
    countSteps('schemaSteps', nodes.length);
    const named = nodes.flatMap((node) => memberEdges(node, key));
    const edges = named.length > 0 ? named : nodes.flatMap((node) => unevaluatedEdges(node, key));
    yield* findUndeclared(
      evaluation,
      edges.map(({ node }) => node),
      { value: member, path: memberPath(path, key) },
    );
  }
}

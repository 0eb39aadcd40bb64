// `unknownArguments: reject`. What an object may hold is declared by all the schemas that describe it together,
// so closing each schema by itself, as `additionalProperties: false` does, would refuse what `allOf` declares.
import { isContainer, isObject } from '../../util/json/value.ts';
import { needWatchdog, spend } from '../deadline.ts';
import {
  type Applicator,
  conjuncts,
  declaredNames,
  type Edge,
  edgesOf,
  leftoverEdges,
  memberEdges,
  type Node,
  reach,
} from './node.ts';
import type { Run } from './run.ts';
import { memberPath, type Spot, unexpected, type Violation } from './violation.ts';

/** With one of these, the schema itself says which other names it takes. */
const ON_EXTRAS: Applicator[] = ['additionalProperties', 'unevaluatedProperties', 'propertyNames'];
const STEPS_PER_MEMBER = 500;

/** Whether the node lists the object's properties. A union does only if no fitting branch takes any object. */
function listsProperties(run: Run, node: Node, value: unknown): boolean {
  spend(STEPS_PER_MEMBER);
  if (node.properties) return true;
  const edges = run.applying(node, value).filter(({ keyword }) => keyword !== 'if');
  const lists = (edge: Edge) => listsProperties(run, edge.node, value);
  const branches = edges.filter(({ keyword }) => keyword === 'anyOf');
  return (
    (branches.length > 0 && branches.every(lists)) || edges.some((edge) => edge.keyword !== 'anyOf' && lists(edge))
  );
}

function* undeclaredKeys(
  run: Run,
  entries: readonly Node[],
  nodes: readonly Node[],
  { value, path }: Spot<object>,
): Generator<Violation> {
  if (nodes.some((node) => node.open || ON_EXTRAS.some((keyword) => node.edges[keyword]))) return;
  const owner = entries.find((node) => listsProperties(run, node, value));
  if (!owner) return;
  // A condition may be the only place that names a property.
  const naming = [...nodes, ...nodes.flatMap((node) => edgesOf(node, 'if')).flatMap(({ node }) => conjuncts(node))];
  const declared = new Set(declaredNames(naming));
  spend(declared.size * STEPS_PER_MEMBER);
  for (const key of Object.keys(value)) {
    spend(naming.length * STEPS_PER_MEMBER);
    if (declared.has(key) || naming.some((node) => memberEdges(node, key).length > 0)) continue;
    needWatchdog();
    const { path: schemaPath } = nodes.find((node) => node.properties) ?? owner;
    yield unexpected(path, key, `${schemaPath}/properties`, naming);
  }
}

/** The keys, at any depth of the value, that the schemas in `entries` do not declare. */
export function* findUndeclared(run: Run, entries: readonly Node[], { value, path }: Spot): Generator<Violation> {
  if (!isContainer(value) || entries.length === 0) return;
  const nodes = reach(entries, (node) => run.applying(node, value).filter(({ keyword }) => keyword !== 'if'));
  if (isObject(value)) yield* undeclaredKeys(run, entries, nodes, { value, path });
  for (const [key, member] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
    spend(nodes.length * STEPS_PER_MEMBER);
    if (!isContainer(member)) continue;
    const named = nodes.flatMap((node) => memberEdges(node, key));
    const edges = named.length > 0 ? named : nodes.flatMap((node) => leftoverEdges(node, key));
    yield* findUndeclared(
      run,
      edges.map(({ node }) => node),
      { value: member, path: memberPath(path, key) },
    );
  }
}

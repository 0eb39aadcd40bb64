// Adjusts a graph so that its unusable parts can neither make validation loop forever nor make it refuse a good value.
import {
  type Applicator,
  allEdges,
  type Edge,
  edgesOf,
  inPlaceEdges,
  type Node,
  reachableFrom,
  reversed,
} from './node.ts';

type Skip = (node: Node, schemaPath: string, message: string) => void;

/** Drops each reference that leads back to its own schema without descending into the value, as it would never end. */
export function cutReferenceCycles(nodes: readonly Node[], skip: Skip): void {
  const done = new Set<Node>();
  const route = new Map<Node, Edge>();

  function cut(node: Node, reference: Edge): void {
    node.edges.allOf = edgesOf(node, 'allOf').filter((edge) => edge !== reference);
    node.mayDeclareMore = true;
    skip(node, reference.path, `${reference.name} leads back to itself without going into the value`);
  }

  function visit(node: Node): void {
    if (done.has(node)) return;
    for (const edge of inPlaceEdges(node)) {
      route.set(node, edge);
      if (!route.has(edge.node)) visit(edge.node);
      else
        cut(
          ...([...route].findLast(([, step]) => step.name.startsWith('$') && step.keyword === 'allOf') as [Node, Edge]),
        );
    }
    route.delete(node);
    done.add(node);
  }

  for (const node of nodes) if (node.isReferenced) visit(node);
}

/**
 * A subschema with a skipped keyword accepts too much. Under `not`, `if`, `oneOf` or `maxContains` that would make its
 * parent refuse good values, so those keywords are dropped, and `oneOf` becomes `anyOf`.
 */
export function relaxAroundSkipped(nodes: readonly Node[], skip: Skip): void {
  if (!nodes.some((node) => node.hasSkippedKeyword)) return;
  // These are the nodes with a skipped keyword and all the nodes whose result depends on one of them.
  const affected = new Set(
    reachableFrom(
      nodes.filter((node) => node.hasSkippedKeyword),
      reversed(nodes, allEdges),
    ),
  );
  for (const node of affected) {
    const { edges, asserts } = node;
    const giveUp = (keyword: Applicator, written: string = keyword) => {
      if (!edgesOf(node, keyword).some((edge) => affected.has(edge.node))) return false;
      skip(node, `${node.path}/${written}`, `${written} is not fully enforced, as it depends on a keyword that is not`);
      return true;
    };
    if (giveUp('not')) delete edges.not;
    if (giveUp('if')) {
      delete edges.if;
      node.mayDeclareMore = true;
    }
    if (asserts.maxContains !== undefined && giveUp('contains', 'maxContains')) delete asserts.maxContains;
    if (giveUp('oneOf')) {
      edges.anyOf ??= edges.oneOf?.map((edge) => ({ ...edge, keyword: 'anyOf' }));
      delete edges.oneOf;
    }
  }
}

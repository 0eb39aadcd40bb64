// What must change in a graph so that its unusable parts neither hang a check nor refuse a good value.
import { type Applicator, allEdges, type Edge, edgesOf, inPlaceEdges, type Node, reach, reversed } from './node.ts';

type Skip = (node: Node, schemaPath: string, message: string) => void;

/** Drops each reference that comes back to its own schema with the same value. */
export function cutLoops(nodes: readonly Node[], skip: Skip): void {
  const done = new Set<Node>();
  const route = new Map<Node, Edge>();

  function cut(node: Node, reference: Edge): void {
    node.edges.allOf = edgesOf(node, 'allOf').filter((edge) => edge !== reference);
    node.open = true;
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

  for (const node of nodes) if (node.shared) visit(node);
}

/** Under `not`, `if`, `oneOf` or `maxContains`, a schema that passes too much would make its parent refuse too much. */
export function relaxAroundLoose(nodes: readonly Node[], skip: Skip): void {
  if (!nodes.some((node) => node.loose)) return;
  // Every node whose verdict depends on a loose one.
  const loose = new Set(
    reach(
      nodes.filter((node) => node.loose),
      reversed(nodes, allEdges),
    ),
  );
  for (const node of loose) {
    const { edges, asserts } = node;
    const giveUp = (keyword: Applicator, written: string = keyword) => {
      if (!edgesOf(node, keyword).some((edge) => loose.has(edge.node))) return false;
      skip(node, `${node.path}/${written}`, `${written} is not fully enforced, as it depends on a keyword that is not`);
      return true;
    };
    if (giveUp('not')) delete edges.not;
    if (giveUp('if')) {
      delete edges.if;
      node.open = true;
    }
    if (asserts.maxContains !== undefined && giveUp('contains', 'maxContains')) delete asserts.maxContains;
    if (giveUp('oneOf')) {
      edges.anyOf ??= edges.oneOf?.map((edge) => ({ ...edge, keyword: 'anyOf' }));
      delete edges.oneOf;
    }
  }
}

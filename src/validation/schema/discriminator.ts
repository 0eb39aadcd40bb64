// OpenAPI's `discriminator`, which pydantic writes for a tagged union: one property's value names the branch.
import { asObject, asString, isContainer } from '../../util/json/value.ts';
import { type Edge, edgesOf, type Node } from './node.ts';

const lastName = (reference: string) => reference.slice(reference.lastIndexOf('/') + 1);

/** Reads the discriminator of a node whose `oneOf` has been linked. */
export function readDiscriminator(node: Node): Node['discriminator'] {
  const { propertyName, mapping } = asObject(asObject(node.schema).discriminator);
  if (typeof propertyName !== 'string' || !node.edges.oneOf) return undefined;
  const byReference = new Map<string, Edge>();
  for (const edge of node.edges.oneOf) {
    const reference = asString(asObject(edge.node.schema).$ref);
    if (reference) byReference.set(reference, edge).set(lastName(reference), edge);
  }
  // A tag that the mapping does not list may be the name of a branch's definition.
  const branches = new Map(byReference);
  for (const [tag, target] of Object.entries(asObject(mapping))) {
    const edge = byReference.get(asString(target) ?? '');
    if (edge) branches.set(tag, edge);
    else branches.delete(tag);
  }
  return { propertyName, branches };
}

/** The branches of a union that a value may be meant for: the one that its tag names, or else all of them. */
export function branchesFor(node: Node, keyword: 'anyOf' | 'oneOf', value: unknown): readonly Edge[] {
  if (keyword === 'anyOf' || !node.discriminator) return edgesOf(node, keyword);
  const tag = asObject(value)[node.discriminator.propertyName];
  const named = tag === undefined || isContainer(tag) ? undefined : node.discriminator.branches.get(String(tag));
  return named ? [named] : edgesOf(node, keyword);
}

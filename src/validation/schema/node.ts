// A schema as a graph. Every draft and dialect is converted to this one form, in which a node is a schema object and an
// edge leads to a subschema or to the target of a reference.
import type { JsonNumber } from '../../util/json/big-number.ts';
import { countSteps } from '../work.ts';
import type { NumberLimit } from './arithmetic.ts';
import type { Pattern } from './pattern/pattern.ts';
import type { JsonType } from './types.ts';

/** The keywords of draft 2020-12 that apply a subschema. A reference is stored as one more member of `allOf`. */
export type Applicator =
  | 'allOf'
  | 'anyOf'
  | 'oneOf'
  | 'not'
  | 'if'
  | 'then'
  | 'else'
  | 'dependentSchemas'
  | 'properties'
  | 'patternProperties'
  | 'additionalProperties'
  | 'unevaluatedProperties'
  | 'propertyNames'
  | 'prefixItems'
  | 'items'
  | 'unevaluatedItems'
  | 'contains';

export interface Edge {
  keyword: Applicator;
  /** The property's name, the pattern or the position. */
  name: string;
  /** The JSON Pointer of the subschema, or of the `$ref` if the edge comes from a reference. */
  path: string;
  node: Node;
  pattern?: Pattern;
}

export type CountKeyword = `${'min' | 'max'}${'Length' | 'Items' | 'Properties' | 'Contains'}`;

/** The usable keywords that test a value directly, without a subschema. */
export interface Assertions extends Partial<Record<CountKeyword, number> & Record<NumberLimit, JsonNumber>> {
  type?: JsonType[];
  /** From `enum` and `const`. The schema `false` has an empty list. */
  enum?: unknown[];
  pattern?: string;
  format?: string;
  uniqueItems?: true;
  required?: string[];
  dependentRequired?: Record<string, string[]>;
}

export interface Node {
  /** The schema as the client sent it, and its JSON Pointer. */
  schema: unknown;
  path: string;
  asserts: Assertions;
  edges: Partial<Record<Applicator, Edge[]>>;
  /** The edges of `properties`, by name. */
  properties?: Map<string, Edge>;
  /** The compiled form of `asserts.pattern`. */
  pattern?: Pattern;
  /** The property whose value names the branch of `oneOf` that applies, and the branch for each such value. */
  discriminator?: { propertyName: string; branches: Map<string, Edge> };
  /** Null passes whatever the other keywords say, because of OpenAPI's `nullable` or a list of types that has it. */
  nullable: boolean;
  /** A reference points to this node, so the same value may reach it by many routes. */
  isReferenced: boolean;
  /** One of its keywords is not enforced, so the node accepts more than its author meant. */
  hasSkippedKeyword: boolean;
  /** A part of the schema that is not enforced may have declared properties, so no key can be called undeclared. */
  mayDeclareMore: boolean;
}

/** A keyword that is not enforced. */
export interface Skipped {
  schemaPath: string;
  message: string;
}

const NO_EDGES: readonly Edge[] = [];

export const edgesOf = (node: Node, keyword: Applicator): readonly Edge[] => node.edges[keyword] ?? NO_EDGES;

export const allEdges = (node: Node): Edge[] => Object.values(node.edges).flat();

const IN_PLACE: Applicator[] = ['allOf', 'anyOf', 'oneOf', 'not', 'if', 'then', 'else', 'dependentSchemas'];

/** The edges that apply a schema to the same value, not to a part of it. */
export const inPlaceEdges = (node: Node): Edge[] => IN_PLACE.flatMap((keyword) => edgesOf(node, keyword));

/** Returns a function that gives the edges of `next` in reverse, from a node to its parents. */
export function reversed(
  nodes: readonly Node[],
  next: (node: Node) => readonly Edge[],
): (node: Node) => readonly Edge[] {
  const parents = new Map<Node, Edge[]>(nodes.map((node) => [node, []]));
  for (const node of nodes) for (const edge of next(node)) parents.get(edge.node)?.push({ ...edge, node });
  return (node) => parents.get(node) ?? NO_EDGES;
}

/** Lists the `start` nodes and every node that `next` leads to from them, each once. */
export function reachableFrom(start: Iterable<Node>, next: (node: Node) => readonly Edge[]): Node[] {
  const found = new Set(start);
  for (const node of found) {
    const edges = next(node);
    countSteps('schemaSteps', 1 + edges.length);
    for (const edge of edges) found.add(edge.node);
  }
  return [...found];
}

/** The node itself and the nodes that its value must also satisfy, through `allOf` and references. */
export const conjuncts = (node: Node): Node[] => reachableFrom([node], (each) => edgesOf(each, 'allOf'));

/** The edges that lead to the schemas of one property or item. */
export function memberEdges(node: Node, key: string | number): readonly Edge[] {
  const named = typeof key === 'number' ? edgesOf(node, 'prefixItems')[key] : node.properties?.get(key);
  if (typeof key === 'number') return named ? [named] : edgesOf(node, 'items');
  const matched = node.edges.patternProperties?.filter(({ pattern }) => pattern?.test(key)) ?? NO_EDGES;
  if (named) return matched.length > 0 ? [named, ...matched] : [named];
  return matched.length > 0 ? matched : edgesOf(node, 'additionalProperties');
}

/** The edge that applies to a property or item which no other keyword covers. */
export const unevaluatedEdges = (node: Node, key: string | number): readonly Edge[] =>
  edgesOf(node, typeof key === 'number' ? 'unevaluatedItems' : 'unevaluatedProperties');

/** The property names that the nodes list under `properties` or `required`. */
export const declaredNames = (nodes: readonly Node[]): string[] => [
  ...new Set(nodes.flatMap((node) => [...(node.properties?.keys() ?? []), ...(node.asserts.required ?? [])])),
];

export const requiredNames = (node: Node): string[] => conjuncts(node).flatMap(({ asserts }) => asserts.required ?? []);

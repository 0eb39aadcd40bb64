// A schema as a graph: every draft and dialect is read into these terms, and references are edges.
import type { JsonNumber } from '../../util/json/big-number.ts';
import type { NumberLimit } from './arithmetic.ts';
import type { Pattern } from './pattern.ts';
import type { Prepared } from './run.ts';
import type { JsonType } from './types.ts';

/** The keywords of 2020-12 that apply another schema. A reference is one more member of `allOf`. */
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
  /** The JSON Pointer of what made the edge: the subschema, or the `$ref`. */
  path: string;
  node: Node;
  pattern?: Pattern;
}

export type Count = `${'min' | 'max'}${'Length' | 'Items' | 'Properties' | 'Contains'}`;

/** The usable keywords that test a value by themselves. */
export interface Assertions extends Partial<Record<Count, number> & Record<NumberLimit, JsonNumber>> {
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
  /** OpenAPI's `nullable`: null passes, whatever else is said. */
  nullable: boolean;
  /** A reference leads here, so one value may arrive by many routes. */
  shared: boolean;
  /** A keyword was left out, so this passes more than its author meant. */
  loose: boolean;
  /** What was left out may have declared properties. */
  open: boolean;
  prepared?: Prepared;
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

/** Follows the edges of `next` backwards. */
export function reversed(
  nodes: readonly Node[],
  next: (node: Node) => readonly Edge[],
): (node: Node) => readonly Edge[] {
  const parents = new Map<Node, Edge[]>(nodes.map((node) => [node, []]));
  for (const node of nodes) for (const edge of next(node)) parents.get(edge.node)?.push({ ...edge, node });
  return (node) => parents.get(node) ?? NO_EDGES;
}

/** `start` and all that `next` leads to from there, each once. */
export function reach(start: Iterable<Node>, next: (node: Node) => readonly Edge[]): Node[] {
  const found = new Set(start);
  for (const node of found) for (const edge of next(node)) found.add(edge.node);
  return [...found];
}

/** The node and those that every value of it must satisfy too. */
export const conjuncts = (node: Node): Node[] => reach([node], (each) => edgesOf(each, 'allOf'));

/** The edges that lead to the schemas of one property or item. */
export function memberEdges(node: Node, key: string | number): readonly Edge[] {
  const named = typeof key === 'number' ? edgesOf(node, 'prefixItems')[key] : node.properties?.get(key);
  if (typeof key === 'number') return named ? [named] : edgesOf(node, 'items');
  const matched = node.edges.patternProperties?.filter(({ pattern }) => pattern?.test(key)) ?? NO_EDGES;
  if (named) return matched.length > 0 ? [named, ...matched] : [named];
  return matched.length > 0 ? matched : edgesOf(node, 'additionalProperties');
}

/** The edge for a property or item that no other keyword speaks of. */
export const leftoverEdges = (node: Node, key: string | number): readonly Edge[] =>
  edgesOf(node, typeof key === 'number' ? 'unevaluatedItems' : 'unevaluatedProperties');

/** The names that the nodes give a schema or require. */
export const declaredNames = (nodes: readonly Node[]): string[] => [
  ...new Set(nodes.flatMap((node) => [...(node.properties?.keys() ?? []), ...(node.asserts.required ?? [])])),
];

export const requiredNames = (node: Node): string[] => conjuncts(node).flatMap(({ asserts }) => asserts.required ?? []);

// Reduces a schema to the few keywords that every server understands. Calls are still judged by the original.

import { stringifyExact } from '../../util/json/exact.ts';
import { asObject, asString, type Fields } from '../../util/json/value.ts';
import { countSteps } from '../work.ts';
import { readGraph } from './graph.ts';
import { conjuncts, edgesOf, type Node } from './node.ts';
import { type JsonType, typeOf } from './types.ts';

/** A schema with no references, which has one type or is a union. It accepts all that the original does. */
export interface SimpleSchema {
  type?: JsonType;
  anyOf?: SimpleSchema[];
  enum?: unknown[];
  properties?: Map<string, SimpleSchema>;
  required?: string[];
  /** The schema of the keys that `properties` does not list, if the original says that there may be some. */
  otherProperties?: SimpleSchema;
  items?: SimpleSchema;
  description?: string;
  /** The original's keywords that many servers drop or refuse, such as bounds, `pattern` and `default`. */
  constraints: Fields;
}

const CONSTRAINTS = [
  ...['format', 'pattern', 'minLength', 'maxLength'],
  ...['minimum', 'exclusiveMinimum', 'maximum', 'exclusiveMaximum', 'multipleOf'],
  ...['minItems', 'maxItems', 'uniqueItems', 'minProperties', 'maxProperties'],
] as const;

/** Inlining references can multiply a schema's size, so past these limits a part keeps only its type. */
const MAX_PARTS = 2000;
const MAX_DEPTH = 12;

const anything = (): SimpleSchema => ({ constraints: {} });

const first = <Value>(nodes: readonly Node[], read: (node: Node) => Value | undefined) =>
  nodes.map(read).find((value) => value !== undefined);

const childrenOf = (nodes: readonly Node[], ...keywords: Parameters<typeof edgesOf>[1][]) =>
  nodes.flatMap((node) => keywords.flatMap((keyword) => edgesOf(node, keyword))).map((edge) => edge.node);

const isAllowed = (node: Node) => node.schema !== false;

function constraintsOf(nodes: readonly Node[]): Fields {
  // The graph has its own names for formats, and does not keep defaults, so those two come from the schema itself.
  const read = (node: Node, keyword: (typeof CONSTRAINTS)[number] | 'default') =>
    keyword === 'format' || keyword === 'default' ? asObject(node.schema)[keyword] : node.asserts[keyword];
  const entries = [...CONSTRAINTS, 'default' as const].map((name) => [name, first(nodes, (node) => read(node, name))]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

function typesOf(nodes: readonly Node[]): JsonType[] {
  const types =
    first(nodes, ({ asserts }) => asserts.enum && [...new Set(asserts.enum.map(typeOf))]) ??
    first(nodes, ({ asserts }) => asserts.type) ??
    first(nodes, ({ properties, edges }): JsonType[] | undefined =>
      properties ? ['object'] : edges.items && ['array'],
    );
  if (!types) return [];
  return nodes.some(({ nullable }) => nullable) ? [...new Set([...types, 'null' as const])] : types;
}

/** A union of `options`, or the only one. */
const union = (options: SimpleSchema[]): SimpleSchema =>
  options.length === 1
    ? (options[0] as SimpleSchema)
    : { anyOf: options.flatMap((one) => one.anyOf ?? one), constraints: {} };

class Simplifier {
  #parts = 0;

  /** Simplifies what `entries` say together of one value. `route` holds the nodes around it, to cut recursion. */
  simplify(entries: readonly Node[], route: readonly Node[], depth: number): SimpleSchema {
    const nodes = [...new Set(entries.flatMap(conjuncts))];
    const types = typesOf(nodes);
    const isCut = ++this.#parts > MAX_PARTS || depth > MAX_DEPTH || nodes.some((node) => route.includes(node));
    const inner = [...route, ...nodes];
    const branches = isCut ? [] : childrenOf(nodes, 'anyOf', 'oneOf').filter(isAllowed);

    let simple = anything();
    // Servers want a tool's arguments to be one object, and refuse a union beside `properties`.
    if (depth === 0 || (branches.length > 0 && nodes.some(({ properties }) => properties)))
      simple = this.#object(nodes, branches, inner, depth);
    else if (
      branches.length > 0 &&
      (types.length === 0 || branches.every((branch) => typesOf(conjuncts(branch)).length > 0))
    )
      simple = union(branches.map((branch) => this.simplify([branch], inner, depth + 1)));
    else if (types.length > 0)
      simple = union(
        types.map((type) => (isCut ? { type, constraints: {} } : this.#ofType(type, nodes, inner, depth))),
      );

    const description = first(nodes, ({ schema }) => asString(asObject(schema).description)) ?? simple.description;
    const constraints = { ...simple.constraints, ...constraintsOf(nodes) };
    // Each use of a reference repeats all that its target says.
    countSteps(
      'textSteps',
      stringifyExact([description, constraints, first(nodes, ({ asserts }) => asserts.enum)]).length,
    );
    return { ...simple, description, constraints };
  }

  #ofType(type: JsonType, nodes: readonly Node[], route: readonly Node[], depth: number): SimpleSchema {
    const values = first(nodes, ({ asserts }) => asserts.enum)?.filter((value) => typeOf(value) === type);
    if (values?.length && type !== 'null') return { type, enum: values, constraints: {} };
    if (type === 'object') return this.#object(nodes, [], route, depth);
    if (type !== 'array') return { type, constraints: {} };
    const items = childrenOf(nodes, 'prefixItems', 'items').filter(isAllowed);
    const options = items.map((item) => this.simplify([item], route, depth + 1));
    return { type, items: options.length > 0 ? union(options) : anything(), constraints: {} };
  }

  /** A property that only some `branches` of a union have is optional, and takes any value that one of them allows. */
  #object(nodes: readonly Node[], branches: readonly Node[], route: readonly Node[], depth: number): SimpleSchema {
    const conditional = [...branches, ...childrenOf(nodes, 'then', 'else', 'dependentSchemas')].flatMap(conjuncts);
    const named = (among: readonly Node[], name: string) =>
      among.flatMap(({ properties }) => properties?.get(name)?.node ?? []);
    const required = [...new Set(nodes.flatMap(({ asserts }) => asserts.required ?? []))];
    const names = new Set([...nodes, ...conditional].flatMap(({ properties }) => [...(properties?.keys() ?? [])]));

    const properties = new Map<string, SimpleSchema>();
    for (const name of names.size > 0 ? new Set([...names, ...required]) : names) {
      const own = named(nodes, name);
      if (!own.every(isAllowed)) continue;
      const alternatives =
        own.length > 0
          ? [own]
          : named(conditional, name)
              .filter(isAllowed)
              .map((node) => [node]);
      const options = alternatives.map((entries) => this.simplify(entries, route, depth + 1));
      properties.set(name, options.length > 0 ? union(options) : anything());
    }
    const others = childrenOf(nodes, 'additionalProperties', 'patternProperties');
    const allowed = others.filter(isAllowed).map((node) => this.simplify([node], route, depth + 1));
    // An object that lists no property is free-form, unless it forbids others or is the arguments of a tool.
    const isFreeForm = names.size === 0 && others.length === 0 && (depth > 0 || required.length > 0);
    const otherProperties = allowed.length > 0 ? union(allowed) : isFreeForm ? anything() : undefined;
    return { type: 'object', properties, required, otherProperties, constraints: {} };
  }
}

/** Simplifies the schema of a tool's arguments. The result is always of type `object`. */
export const simplifySchema = (schema: unknown): SimpleSchema =>
  new Simplifier().simplify([readGraph(schema ?? true, 'lenient').root], [], 0);

/** The branch of a union that describes values of `type`, or the schema itself if it is no union. */
export const branchFor = (schema: SimpleSchema | undefined, type: string): SimpleSchema | undefined =>
  schema?.anyOf?.find((branch) => branch.type === type || (type === 'number' && branch.type === 'integer')) ?? schema;

/** The schema as JSON Schema. `keywords` gives each part's other keywords, which depend on what the result is for. */
export function writeSchema(schema: SimpleSchema, keywords: (part: SimpleSchema) => Fields): Fields {
  const write = (part: SimpleSchema) => writeSchema(part, keywords);
  const { type, anyOf, properties, required, items } = schema;
  return {
    type,
    anyOf: anyOf?.map(write),
    enum: schema.enum,
    properties: properties && Object.fromEntries([...properties].map(([name, part]) => [name, write(part)])),
    required: required?.length ? required : undefined,
    items: items && write(items),
    ...keywords(schema),
  };
}

import { LIMITS } from '../../core/limits.ts';
import type { JudgeSettings } from '../../core/options.ts';
import { asObject, type Fields, isObject } from '../../util/json/value.ts';
import { countSteps, LimitError } from '../work.ts';
import { readAssertions } from './assertions.ts';
import { show } from './describe.ts';
import { readDiscriminator } from './discriminator.ts';
import type { Applicator, Edge, Node, Skipped } from './node.ts';
import { type Pattern, readPattern } from './pattern/pattern.ts';
import { REFERENCES, References, type Scope } from './references.ts';
import { cutReferenceCycles, relaxAroundSkipped } from './relax.ts';
import { isSchema, layoutOf, type SchemaLocation, subschemasUnder } from './walk.ts';

export interface Graph {
  root: Node;
  nodes: Node[];
  skipped: Skipped[];
}

const SHAPES = { schema: 'a schema', list: 'a list of schemas', map: 'an object of schemas' };

/** The 2020-12 name of a keyword that holds subschemas, or undefined if those are never applied to a value. */
function applicator(keyword: string, schema: Fields): Applicator | undefined {
  if (keyword === '$defs' || keyword === 'definitions') return undefined;
  if (keyword === 'dependencies') return 'dependentSchemas';
  const isOldTuple = Array.isArray(schema.items);
  if (keyword === 'items' && isOldTuple) return Array.isArray(schema.prefixItems) ? undefined : 'prefixItems';
  if (keyword === 'additionalItems') return isOldTuple ? 'items' : undefined;
  return keyword as Applicator;
}

class Builder {
  /** Keyed by path and dynamic scope, because `$dynamicRef` can give one schema a different meaning in each scope. */
  readonly nodes = new Map<string, [Node, Scope]>();
  readonly skipped = new Map<string, string>();
  /**
   * Nodes whose `properties` or `patternProperties` is unusable, so that they cannot tell which keys are additional.
   */
  readonly #lostNames = new Set<Node>();
  readonly #references: References;
  readonly #formats: JudgeSettings['formats'];
  readonly #namesDraft: boolean;
  /** Where a keyword has two readings, only that of the standard counts. */
  readonly #toTheLetter: boolean;

  constructor(document: unknown, formats: JudgeSettings['formats'], toTheLetter: boolean) {
    this.#references = new References(document);
    this.#formats = formats;
    this.#namesDraft = typeof asObject(document).$schema === 'string';
    this.#toTheLetter = toTheLetter || this.#namesDraft;
  }

  /**
   * A new node stays empty until `fill` reaches it. That avoids recursion, which a long chain of references would
   * overflow.
   */
  nodeAt({ schema, path }: SchemaLocation, outer: Scope): Node {
    const scope = this.#references.enter(path, outer);
    const key =
      scope.size === 0 ? path : JSON.stringify([path, ...[...scope].map(([name, place]) => name + place.path)]);
    countSteps('schemaSteps', 1 + scope.size);
    countSteps('textSteps', key.length);
    const known = this.nodes.get(key);
    if (known) return known[0];
    if (this.nodes.size >= LIMITS.subschemas)
      throw new LimitError(`the schema has more than ${LIMITS.subschemas} subschemas`);
    const nullable = asObject(schema).nullable === true;
    const asserts = schema === false ? { enum: [] } : {};
    const node: Node = {
      schema,
      path,
      asserts,
      edges: {},
      nullable,
      isReferenced: false,
      hasSkippedKeyword: false,
      mayDeclareMore: false,
    };
    this.nodes.set(key, [node, scope]);
    return node;
  }

  fill(node: Node, scope: Scope): void {
    const { schema, path } = node;
    if (!isSchema(schema)) this.skip(node, path, `this must be a schema, got ${show(schema)}`);
    if (!isObject(schema)) return;
    for (const keyword of REFERENCES) if (keyword in schema) this.#refer(node, keyword, schema[keyword], scope);
    if (this.#references.hidesSiblings(schema) && !node.mayDeclareMore) return;
    node.asserts = readAssertions(schema, path, this.#formats, (at, message) => this.skip(node, at, message));
    // Generators make a value optional by adding null to its types, and forget to add it to an `enum` beside them.
    if (!this.#toTheLetter && Array.isArray(schema.type) && node.asserts.type?.includes('null')) node.nullable = true;
    if ('pattern' in schema) this.#readPattern(node, schema.pattern);
    if (schema.format && this.#formats === 'off') node.hasSkippedKeyword = true;
    for (const keyword of Object.keys(schema)) this.#apply(node, schema, keyword, scope);
    if (schema.discriminator && !this.#namesDraft) node.discriminator = readDiscriminator(node);
    if (this.#lostNames.has(node)) {
      node.mayDeclareMore = true;
      delete node.edges.additionalProperties;
    }
  }

  skip(node: Node, schemaPath: string, message: string): void {
    node.hasSkippedKeyword = true;
    this.skipped.set(schemaPath, message);
  }

  #compile(source: unknown): Pattern | undefined {
    if (typeof source !== 'string') return undefined;
    countSteps('schemaSteps', source.length);
    return readPattern(source, this.#toTheLetter);
  }

  #readPattern(node: Node, source: unknown): void {
    node.pattern = this.#compile(source);
    if (node.pattern) node.asserts.pattern = source as string;
    else this.skip(node, `${node.path}/pattern`, `pattern must be a regular expression, got ${show(source)}`);
  }

  #link(node: Node, edge: Edge): void {
    node.edges[edge.keyword] ??= [];
    node.edges[edge.keyword]?.push(edge);
    if (edge.keyword === 'properties') node.properties = (node.properties ?? new Map()).set(edge.name, edge);
  }

  #refer(node: Node, keyword: string, reference: unknown, scope: Scope): void {
    const path = `${node.path}/${keyword}`;
    const place = typeof reference === 'string' && this.#references.resolve(keyword, reference, node.path, scope);
    if (place) {
      const target = this.nodeAt(place, scope);
      target.isReferenced = true;
      this.#link(node, { keyword: 'allOf', name: keyword, path, node: target });
    } else {
      node.mayDeclareMore = true;
      this.skip(node, path, `${keyword} ${show(reference)} points to nothing in this schema, and nothing is fetched`);
    }
  }

  #apply(node: Node, schema: Fields, written: string, scope: Scope): void {
    const holds = layoutOf(written, schema[written]);
    const keyword = holds && applicator(written, schema);
    if (!keyword) return;
    const places = subschemasUnder(written, schema[written], node.path);
    if (!places || (places.length === 0 && keyword.endsWith('Of'))) {
      this.skip(node, `${node.path}/${written}`, `${written} must be ${SHAPES[holds]}, got ${show(schema[written])}`);
      if (schema[written] && (keyword === 'properties' || keyword === 'patternProperties')) this.#lostNames.add(node);
    }
    for (const place of places ?? []) {
      const { name = '', path } = place;
      if (written === 'dependencies' && Array.isArray(place.schema)) continue;
      const pattern = keyword === 'patternProperties' ? this.#compile(name) : undefined;
      if (keyword === 'patternProperties' && !pattern) {
        this.#lostNames.add(node);
        this.skip(node, path, `the key must be a regular expression, got ${show(name)}`);
      } else {
        this.#link(node, { keyword, name, path, node: this.nodeAt(place, scope), pattern });
      }
    }
  }
}

/** Builds the graph of every schema that can be reached from the document's root or from one of `otherPlaces`. */
export function readGraph(
  document: unknown,
  formats: JudgeSettings['formats'],
  otherPlaces: readonly SchemaLocation[] = [],
  toTheLetter = false,
): Graph {
  const builder = new Builder(document, formats, toTheLetter);
  const root = builder.nodeAt({ schema: document, path: '' }, new Map());
  // These are marked as targets of a reference, so that a cycle among them is found too.
  for (const place of otherPlaces) builder.nodeAt(place, new Map()).isReferenced = true;
  for (const [node, scope] of builder.nodes.values()) builder.fill(node, scope);
  const nodes = Array.from(builder.nodes.values(), ([node]) => node);
  const skip = builder.skip.bind(builder);
  cutReferenceCycles(nodes, skip);
  relaxAroundSkipped(nodes, skip);
  const skipped = Array.from(builder.skipped, ([schemaPath, message]) => ({ schemaPath, message }));
  return { root, nodes, skipped };
}

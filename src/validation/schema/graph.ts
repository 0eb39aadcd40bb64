import type { JudgeSettings } from '../../core/options.ts';
import { asObject, type Fields, isObject } from '../../util/json/value.ts';
import { spend } from '../deadline.ts';
import { readAssertions } from './assertions.ts';
import { show } from './describe.ts';
import type { Applicator, Edge, Node, Skipped } from './node.ts';
import { compilePattern, readPattern } from './pattern.ts';
import { REFERENCES, References, type Scope } from './references.ts';
import { cutLoops, relaxAroundLoose } from './relax.ts';
import { holding, isSchema, type Place, placesUnder } from './walk.ts';

export interface Graph {
  root: Node;
  nodes: Node[];
  skipped: Skipped[];
}

const NODE_STEPS = 5000;
const SHAPES = { schema: 'a schema', list: 'a list of schemas', map: 'an object of schemas' };

/** What 2020-12 calls a keyword that holds schemas, or undefined where they apply to nothing. */
function applicator(keyword: string, schema: Fields): Applicator | undefined {
  if (keyword === '$defs' || keyword === 'definitions') return undefined;
  if (keyword === 'dependencies') return 'dependentSchemas';
  const isOldTuple = Array.isArray(schema.items);
  if (keyword === 'items' && isOldTuple) return Array.isArray(schema.prefixItems) ? undefined : 'prefixItems';
  if (keyword === 'additionalItems') return isOldTuple ? 'items' : undefined;
  return keyword as Applicator;
}

class Builder {
  /** By scope and path: under another dynamic scope, the same schema is another node. */
  readonly nodes = new Map<string, [Node, Scope]>();
  readonly skipped = new Map<string, string>();
  /** Nodes that cannot tell which properties are additional, because what declares some of them is unusable. */
  readonly #lostNames = new Set<Node>();
  readonly #references: References;
  readonly #formats: JudgeSettings['formats'];

  constructor(document: unknown, formats: JudgeSettings['formats']) {
    this.#references = new References(document);
    this.#formats = formats;
  }

  /** A new node is empty until `fill` gets to it, so that no chain of references can overflow the stack. */
  nodeAt({ schema, path }: Place, outer: Scope): Node {
    const scope = this.#references.enter(path, outer);
    const key =
      scope.size === 0 ? path : JSON.stringify([path, ...[...scope].map(([name, place]) => name + place.path)]);
    spend(NODE_STEPS + key.length);
    const known = this.nodes.get(key);
    if (known) return known[0];
    const nullable = asObject(schema).nullable === true;
    const asserts = schema === false ? { enum: [] } : {};
    const node: Node = { schema, path, asserts, edges: {}, nullable, shared: false, loose: false, open: false };
    this.nodes.set(key, [node, scope]);
    return node;
  }

  fill(node: Node, scope: Scope): void {
    const { schema, path } = node;
    if (!isSchema(schema)) this.skip(node, path, `this must be a schema, got ${show(schema)}`);
    if (!isObject(schema)) return;
    for (const keyword of REFERENCES) if (keyword in schema) this.#refer(node, keyword, schema[keyword], scope);
    if (this.#references.hidesSiblings(schema) && !node.open) return;
    node.asserts = readAssertions(schema, path, this.#formats, (at, message) => this.skip(node, at, message));
    if (schema.format && this.#formats === 'off') node.loose = true;
    for (const keyword of Object.keys(schema)) this.#apply(node, schema, keyword, scope);
    if (this.#lostNames.has(node)) {
      node.open = true;
      delete node.edges.additionalProperties;
    }
  }

  skip(node: Node, schemaPath: string, message: string): void {
    node.loose = true;
    this.skipped.set(schemaPath, message);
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
      target.shared = true;
      this.#link(node, { keyword: 'allOf', name: keyword, path, node: target });
    } else {
      node.open = true;
      this.skip(node, path, `${keyword} ${show(reference)} points to nothing in this schema, and nothing is fetched`);
    }
  }

  #apply(node: Node, schema: Fields, written: string, scope: Scope): void {
    const holds = holding(written, schema[written]);
    const keyword = holds && applicator(written, schema);
    if (!keyword) return;
    const places = placesUnder(written, schema[written], node.path);
    if (!places || (places.length === 0 && keyword.endsWith('Of'))) {
      this.skip(node, `${node.path}/${written}`, `${written} must be ${SHAPES[holds]}, got ${show(schema[written])}`);
      if (schema[written] && (keyword === 'properties' || keyword === 'patternProperties')) this.#lostNames.add(node);
    }
    for (const place of places ?? []) {
      const { name = '', path } = place;
      if (written === 'dependencies' && Array.isArray(place.schema)) continue;
      const native = keyword === 'patternProperties' ? readPattern(name) : undefined;
      if (keyword === 'patternProperties' && !native) {
        this.#lostNames.add(node);
        this.skip(node, path, `the key must be a JavaScript regular expression, got ${show(name)}`);
      } else {
        this.#link(node, {
          keyword,
          name,
          path,
          node: this.nodeAt(place, scope),
          pattern: native && compilePattern(native),
        });
      }
    }
  }
}

/** Reads all of a document that its root, or one of `otherPlaces`, can reach. */
export function readGraph(
  document: unknown,
  formats: JudgeSettings['formats'],
  otherPlaces: readonly Place[] = [],
): Graph {
  const builder = new Builder(document, formats);
  const root = builder.nodeAt({ schema: document, path: '' }, new Map());
  // As the target of a reference, so that a loop among them is found too.
  for (const place of otherPlaces) builder.nodeAt(place, new Map()).shared = true;
  for (const [node, scope] of builder.nodes.values()) builder.fill(node, scope);
  const nodes = Array.from(builder.nodes.values(), ([node]) => node);
  const skip = builder.skip.bind(builder);
  cutLoops(nodes, skip);
  relaxAroundLoose(nodes, skip);
  const skipped = Array.from(builder.skipped, ([schemaPath, message]) => ({ schemaPath, message }));
  return { root, nodes, skipped };
}

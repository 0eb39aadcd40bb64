import { type Fields, isObject } from '../../util/json/value.ts';
import { readGraph } from '../schema/graph.ts';
import type { Node, Skipped } from '../schema/node.ts';
import { type SchemaLocation, walkSchema } from '../schema/walk.ts';
import { countSteps } from '../work.ts';

/** A node that was written as an object, not as `true` or `false`. */
export type ObjectNode = Node & { schema: Fields };

/** A schema as the proxy reads it, so that lint and the proxy cannot disagree on what it means. */
export interface LintedSchema {
  schema: Fields;
  root: Node;
  /** Every schema inside it, the root and unused definitions included. */
  nodes: ObjectNode[];
  /** The JSON Pointers of its definitions. */
  definitions: string[];
  skipped: Skipped[];
}

export function readForLint(schema: Fields): LintedSchema {
  const definitions: SchemaLocation[] = [];
  for (const place of walkSchema(schema)) {
    countSteps('textSteps', place.path.length);
    if (place.keyword === '$defs' || place.keyword === 'definitions') definitions.push(place);
  }
  const { root, nodes, skipped } = readGraph(schema, 'lenient', definitions);
  const written = nodes.filter((node): node is ObjectNode => isObject(node.schema));
  return {
    schema,
    root,
    // Under dynamic references one schema may be several nodes.
    nodes: [...new Map(written.map((node) => [node.path, node])).values()],
    definitions: definitions.map(({ path }) => path),
    skipped,
  };
}

import { type Graph, readGraph } from '../validation/schema/graph.ts';

const graphs = new WeakMap<object, Graph | undefined>();

/** The graph that tells what may be recorded of a call. Undefined if the schema is past a limit and cannot be read. */
export function graphForRecording(schema: object): Graph | undefined {
  if (graphs.has(schema)) return graphs.get(schema);
  try {
    graphs.set(schema, readGraph(schema, 'off'));
  } catch {
    // The judge has reported the limit already, and the callers now keep nothing that depends on the schema.
    graphs.set(schema, undefined);
  }
  return graphs.get(schema);
}

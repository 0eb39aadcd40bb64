import type { Tool } from '../../core/tool.ts';
import { isObject } from '../../util/json/value.ts';
import { readGraph } from '../schema/graph.ts';
import { declaredNames, inPlaceEdges, reachableFrom } from '../schema/node.ts';
import { countedApart } from '../work.ts';

const known = new WeakMap<object, string[]>();

/** The names of the arguments that a tool declares, also through references and unions. */
export function declaredArguments({ schema }: Tool): string[] {
  if (!isObject(schema)) return [];
  const read = () => declaredNames(reachableFrom([readGraph(schema, 'off').root], inPlaceEdges));
  const names = known.get(schema) ?? countedApart(read);
  known.set(schema, names);
  return names;
}

import { childPointer, pointerKeys } from '../util/json/pointer.ts';
import { type Applicator, edgesOf, inPlaceEdges, type Node, reachableFrom } from '../validation/schema/node.ts';
import { graphForRecording } from './recorded-schema.ts';

const ITEMS: Applicator[] = ['prefixItems', 'items', 'unevaluatedItems'];
const ENTRIES: Applicator[] = ['patternProperties', 'additionalProperties', 'unevaluatedProperties', 'propertyNames'];
/** What a model's invented argument looks like. */
const PLAIN_NAME = /^[A-Za-z_]{1,32}$/;

const under = (nodes: Node[], keywords: Applicator[]): Node[] =>
  nodes.flatMap((node) => keywords.flatMap((keyword) => edgesOf(node, keyword).map((edge) => edge.node)));

/**
 * Writes `*` for each key of a path that is data, as in `/roles/alice@example.com`. What stays is a name that the
 * schemas declare, a position in a list, and a plain name in an object that should have only declared ones.
 */
export function pathWithoutData(path: string, schemas: readonly object[]): string {
  let nodes = schemas.flatMap((schema) => graphForRecording(schema)?.root ?? []);
  let kept = '';
  for (const key of pointerKeys(path)) {
    const here = reachableFrom(nodes, inPlaceEdges);
    const named = here.flatMap((node) => node.properties?.get(key)?.node ?? []);
    const entries = under(here, ENTRIES).filter(({ schema }) => schema !== false);
    const items = under(here, ITEMS);
    const isDeclared = named.length > 0 || here.some(({ asserts }) => asserts.required?.includes(key));
    const isPosition = /^\d+$/.test(key) && items.length > 0 && entries.length === 0;
    const isInvented = PLAIN_NAME.test(key) && entries.length === 0 && here.some(({ properties }) => properties);
    kept = childPointer(kept, isDeclared || isPosition || isInvented ? key : '*');
    nodes = named.length > 0 ? named : [...entries, ...items];
  }
  return kept;
}

import { childPointer } from '../../util/json/pointer.ts';
import { type Fields, isObject } from '../../util/json/value.ts';

type Holding = 'schema' | 'list' | 'map';

/** The keywords that hold schemas. Everything else, such as an enum's values, is data. */
const HOLDERS = new Map<string, Holding>([
  ...['not', 'if', 'then', 'else', 'items', 'additionalItems', 'unevaluatedItems', 'contains']
    .concat('additionalProperties', 'unevaluatedProperties', 'propertyNames')
    .map((keyword) => [keyword, 'schema'] as const),
  ...['allOf', 'anyOf', 'oneOf', 'prefixItems'].map((keyword) => [keyword, 'list'] as const),
  ...['properties', 'patternProperties', 'dependentSchemas', 'dependencies', '$defs', 'definitions'].map(
    (keyword) => [keyword, 'map'] as const,
  ),
]);

/** A place in a document where a schema belongs. */
export interface Place<Schema = unknown> {
  schema: Schema;
  /** Its JSON Pointer. */
  path: string;
  /** The keyword that holds it, and its key or position there. The root has neither. */
  keyword?: string;
  name?: string;
}

export const isSchema = (value: unknown): value is Fields | boolean => isObject(value) || typeof value === 'boolean';

/** How `keyword` holds schemas, if it does. Before 2020-12, a list under `items` is a tuple. */
export const holding = (keyword: string, value?: unknown): Holding | undefined =>
  keyword === 'items' && Array.isArray(value) ? 'list' : HOLDERS.get(keyword);

/** The places under one keyword of the schema at `path`, or undefined if its value has not the shape to hold any. */
export function placesUnder(keyword: string, value: unknown, path: string): Place[] | undefined {
  const holds = holding(keyword, value);
  if (!holds) return undefined;
  const holder = `${path}/${keyword}`;
  if (holds === 'schema') return isSchema(value) ? [{ schema: value, path: holder, keyword }] : undefined;
  if (!(holds === 'list' ? Array.isArray(value) : isObject(value))) return undefined;
  return Object.entries(value as Fields).map(([name, schema]) => ({
    schema,
    path: childPointer(holder, name),
    keyword,
    name,
  }));
}

export interface Visit extends Place<Fields> {
  parent?: Visit;
  /** The number of schemas around it. */
  depth: number;
}

/** Every schema object in a document, in the order written. It follows no `$ref` and has no limit on depth. */
export function* walkSchema(root: unknown): Generator<Visit> {
  const pending: Visit[] = isObject(root) ? [{ schema: root, path: '', depth: 0 }] : [];
  for (let parent = pending.pop(); parent; parent = pending.pop()) {
    yield parent;
    for (const key of Object.keys(parent.schema).reverse()) {
      for (const { schema, path, keyword, name } of placesUnder(key, parent.schema[key], parent.path)?.reverse() ??
        []) {
        if (isObject(schema)) pending.push({ schema, path, keyword, name, parent, depth: parent.depth + 1 });
      }
    }
  }
}

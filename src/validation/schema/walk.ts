import { childPointer } from '../../util/json/pointer.ts';
import { type Fields, isObject } from '../../util/json/value.ts';

type SubschemaLayout = 'schema' | 'list' | 'map';

/** The keywords that hold subschemas, and how. Any other keyword's value, such as an enum's list, is data. */
const LAYOUTS = new Map<string, SubschemaLayout>([
  ...['not', 'if', 'then', 'else', 'items', 'additionalItems', 'unevaluatedItems', 'contains']
    .concat('additionalProperties', 'unevaluatedProperties', 'propertyNames')
    .map((keyword) => [keyword, 'schema'] as const),
  ...['allOf', 'anyOf', 'oneOf', 'prefixItems'].map((keyword) => [keyword, 'list'] as const),
  ...['properties', 'patternProperties', 'dependentSchemas', 'dependencies', '$defs', 'definitions'].map(
    (keyword) => [keyword, 'map'] as const,
  ),
]);

/** A position in a document where a schema is expected, with the value that was found there. */
export interface SchemaLocation<Schema = unknown> {
  schema: Schema;
  /** Its JSON Pointer. */
  path: string;
  /** The keyword that holds it, and its key or position there. The root has neither. */
  keyword?: string;
  name?: string;
}

export const isSchema = (value: unknown): value is Fields | boolean => isObject(value) || typeof value === 'boolean';

/** Whether `keyword` holds one schema, a list or a map of them, or none. Before 2020-12, `items` may hold a list. */
export const layoutOf = (keyword: string, value?: unknown): SubschemaLayout | undefined =>
  keyword === 'items' && Array.isArray(value) ? 'list' : LAYOUTS.get(keyword);

/**
 * Lists the subschemas under one keyword of the schema at `path`. Returns undefined if its value has the wrong type.
 */
export function subschemasUnder(keyword: string, value: unknown, path: string): SchemaLocation[] | undefined {
  const holds = layoutOf(keyword, value);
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

export interface WalkedSchema extends SchemaLocation<Fields> {
  parent?: WalkedSchema;
  /** How many schemas enclose it. */
  depth: number;
}

/** Every schema object in a document, in the order written. It follows no `$ref` and has no limit on depth. */
export function* walkSchema(root: unknown): Generator<WalkedSchema> {
  const pending: WalkedSchema[] = isObject(root) ? [{ schema: root, path: '', depth: 0 }] : [];
  for (let parent = pending.pop(); parent; parent = pending.pop()) {
    yield parent;
    for (const key of Object.keys(parent.schema).reverse()) {
      for (const { schema, path, keyword, name } of subschemasUnder(key, parent.schema[key], parent.path)?.reverse() ??
        []) {
        if (isObject(schema)) pending.push({ schema, path, keyword, name, parent, depth: parent.depth + 1 });
      }
    }
  }
}

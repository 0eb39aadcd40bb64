import { childPointer } from '../util/json/pointer.ts';
import { asArray, asObject, type Fields, isObject } from '../util/json/value.ts';
import { type EntryPart, partsOfEntry } from './file-tool-shapes.ts';
import { type PlacedTool, SCHEMA_KEYS } from './tool-definition.ts';

/** Makes the error for the part of the value at `pointer`. */
export type Refuse = (pointer: string, cause: string) => Error;

/** Where a request, an MCP server's answer or a row of a data set keeps its definitions. */
const CONTAINER_KEYS = ['tools', 'functions', 'tool', 'result', 'body', 'request'];
/** Where Bedrock's request and the arguments of Gemini's SDK keep theirs. These may hold other settings alone. */
const CONFIG_KEYS = ['toolConfig', 'config'];
/** Fields of a definition that hold a schema, but not that of the arguments. */
const OTHER_SCHEMAS = [
  'outputSchema',
  'output_schema',
  'returns',
  'response',
  'responseJsonSchema',
  'response_json_schema',
];

const looksLikeSchema = (value: unknown): boolean =>
  isObject(value) && (value.type === 'object' || isObject(value.properties));

/** Finds a schema under a wrong key, such as `paramters`. The tool would otherwise silently have no schema. */
const straySchemaKey = (fields: Fields): string | undefined =>
  Object.keys(fields).find(
    (key) => key === 'properties' || (!OTHER_SCHEMAS.includes(key) && looksLikeSchema(fields[key])),
  );

function checkedTools(
  { value, pointer: partPointer, tools }: EntryPart,
  entryPointer: string,
  refuse: Refuse,
): PlacedTool[] {
  const outer = asObject(value);
  const at = entryPointer + partPointer;
  const placed = tools.map((each) => ({ ...each, pointer: entryPointer + each.pointer }));
  if (placed.length < (outer.type === 'namespace' ? asArray(outer.tools).length : 1))
    throw refuse(at, 'expected a tool definition, which has a "name"');

  for (const { tool, fields, pointer, schemaKey } of placed) {
    if (schemaKey) continue;
    if (looksLikeSchema(fields) && fields.name === undefined)
      throw refuse(pointer, 'this is a bare schema; write it as {"name": ..., "parameters": <the schema>}');
    const [stray, holder] = straySchemaKey(fields) ? [straySchemaKey(fields), pointer] : [straySchemaKey(outer), at];
    if (stray === undefined) continue;
    const cause = `the schema of ${tool.name} would go unread: it belongs beside "name", under ${SCHEMA_KEYS.join(' or ')}`;
    throw refuse(childPointer(holder, stray), cause);
  }
  return placed;
}

const toolsOfEntry = (entry: unknown, at: string, refuse: Refuse): PlacedTool[] =>
  partsOfEntry(entry).flatMap((part) => checkedTools(part, at, refuse));

const isOpenApi = (fields: Fields): boolean =>
  ('openapi' in fields || 'swagger' in fields) && ('paths' in fields || 'info' in fields);

/**
 * Finds the tools in a definition, a list, or an object that contains them, each with its JSON Pointer within `value`.
 * This reads users' files, so an entry that a request's reader would skip is an error here.
 */
export function findTools(value: unknown, refuse: Refuse): PlacedTool[] {
  function search(part: unknown, at: string, depth: number): PlacedTool[] {
    // The deepest real layout is a list of batch lines, each with a body whose `toolConfig` has a list of tools.
    if (depth > 5) return toolsOfEntry(part, at, refuse);
    if (Array.isArray(part)) return part.flatMap((item, index) => search(item, `${at}/${index}`, depth + 1));
    const fields = asObject(part);
    if (isOpenApi(fields))
      throw refuse(
        at,
        'this is an OpenAPI spec, not tool definitions; write each operation as {"name": ..., "parameters": ...}',
      );
    const containerKeys = [
      ...CONTAINER_KEYS.filter((key) => typeof fields[key] === 'object' && fields[key] !== null),
      ...CONFIG_KEYS.filter((key) => Array.isArray(asObject(fields[key]).tools)),
    ];
    const isEntry = fields.type === 'namespace' || SCHEMA_KEYS.some((key) => key in fields && 'name' in fields);
    if (containerKeys.length > 0 && !isEntry)
      return containerKeys.flatMap((key) => search(fields[key], `${at}/${key}`, depth + 1));
    const isRequestWithoutTools =
      'messages' in fields || 'contents' in fields || ('model' in fields && 'input' in fields);
    return isRequestWithoutTools ? [] : toolsOfEntry(part, at, refuse);
  }
  return search(value, '', 0);
}

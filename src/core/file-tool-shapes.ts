// Files may hold Gemini's and Bedrock's definitions too. No request to the proxy does, so its reader leaves them out.
import { asArray, asObject, asString, isObject } from '../util/json/value.ts';
import { fromGeminiSchema } from './gemini-schema.ts';
import { type PlacedTool, placeTools } from './tool-definition.ts';

/** Gemini takes each key in camel case and in snake case. */
const DECLARATIONS_KEYS = ['functionDeclarations', 'function_declarations'];
const JSON_SCHEMA_KEYS = ['parametersJsonSchema', 'parameters_json_schema'];
const GEMINI_BUILT_IN =
  /^(google_?(search(_?retrieval)?|maps)|code_?execution|url_?context|computer_?use|file_?search|retrieval|enterprise_?web_?search)$/i;

/** One definition within an entry of a list of tools. */
export interface EntryPart {
  value: unknown;
  /** Its JSON Pointer within the entry. */
  pointer: string;
  /** Empty if it is no definition. */
  tools: PlacedTool[];
}

function withSchema(placed: PlacedTool, schemaKey: string, schema: unknown): PlacedTool {
  return { ...placed, schemaKey, tool: { ...placed.tool, kind: 'function', schema } };
}

/** Takes the schema from where Gemini or Bedrock keeps it, if the definition is one of theirs. */
function findSchema(placed: PlacedTool, isGemini: boolean): PlacedTool {
  const { fields, schemaKey, tool } = placed;
  const jsonKey = JSON_SCHEMA_KEYS.find((key) => fields[key] != null);
  if (jsonKey && !schemaKey) return withSchema(placed, jsonKey, fields[jsonKey]);
  if (isGemini && schemaKey === 'parameters') return withSchema(placed, schemaKey, fromGeminiSchema(tool.schema));
  const { json, ...others } = asObject(tool.schema);
  const isBedrock = schemaKey === 'inputSchema' && json !== undefined && Object.keys(others).length === 0;
  return isBedrock ? withSchema(placed, 'inputSchema/json', json) : placed;
}

function partOf(value: unknown, pointer: string, isGemini = false): EntryPart {
  const tools = placeTools(value).map((each) => ({ ...findSchema(each, isGemini), pointer: pointer + each.pointer }));
  return { value, pointer, tools };
}

function builtIn(name: string, pointer: string): EntryPart {
  return { value: {}, pointer, tools: [{ tool: { kind: 'builtin', name }, fields: {}, pointer }] };
}

/** Splits an entry of a list of tools into its definitions. Gemini puts many in one entry. */
export function partsOfEntry(entry: unknown): EntryPart[] {
  const fields = asObject(entry);
  if (fields.name !== undefined || fields.type !== undefined) return [partOf(entry, '')];
  if (isObject(fields.toolSpec)) return [partOf(fields.toolSpec, '/toolSpec')];
  if (isObject(fields.cachePoint)) return [];
  if (isObject(fields.systemTool)) return [builtIn(asString(fields.systemTool.name) ?? 'systemTool', '/systemTool')];

  const geminiKeys = Object.keys(fields).filter(
    (key) => fields[key] !== null && (DECLARATIONS_KEYS.includes(key) || GEMINI_BUILT_IN.test(key)),
  );
  if (geminiKeys.length === 0) return [partOf(entry, '')];
  return geminiKeys.flatMap((key) => {
    if (!DECLARATIONS_KEYS.includes(key)) return [builtIn(key, `/${key}`)];
    if (!Array.isArray(fields[key])) return [partOf(fields[key], `/${key}`, true)];
    return asArray(fields[key]).map((declaration, index) => partOf(declaration, `/${key}/${index}`, true));
  });
}

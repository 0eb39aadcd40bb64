import { asArray, asObject, asString, type Fields, isObject } from '../util/json/value.ts';
import type { Tool, ToolKind } from './tool.ts';

/** Where OpenAI, Anthropic and MCP keep the schema of the arguments. */
export const SCHEMA_KEYS = ['parameters', 'input_schema', 'inputSchema'] as const;

/** A tool, together with where its fields are in the list entry that defines it. */
export interface PlacedTool {
  tool: Tool;
  /** The object that holds its name, description and schema. */
  fields: Fields;
  /** The JSON Pointer of `fields` within the entry. */
  pointer: string;
  schemaKey?: string;
}

function kindWithoutSchema(type: string | undefined): ToolKind {
  if (type === undefined || type === 'function') return 'function';
  return type === 'custom' ? 'freeform' : 'builtin';
}

function placeTool(entry: unknown, at: string, namespace?: string): PlacedTool[] {
  if (!isObject(entry)) return [];
  // Chat Completions alone nests the fields, under the name of the type.
  const wrapper = ['function', 'custom'].find((key) => typeof asObject(entry[key]).name === 'string');
  const fields = wrapper ? (entry[wrapper] as Fields) : entry;
  const type = wrapper ?? asString(entry.type);
  const bareKind = kindWithoutSchema(type);
  const name = asString(fields.name) ?? (bareKind === 'builtin' ? type : undefined);
  if (name === undefined) return [];

  const schemaKey = SCHEMA_KEYS.find((key) => fields[key] != null);
  const tool: Tool = schemaKey ? { kind: 'function', name, schema: fields[schemaKey] } : { kind: bareKind, name };
  if (namespace !== undefined) tool.namespace = namespace;
  return [{ tool, fields, pointer: wrapper ? `${at}/${wrapper}` : at, schemaKey }];
}

/**
 * Returns the tools that one entry of a list defines. A namespace defines several, and an entry that is no tool none.
 */
export function placeTools(entry: unknown): PlacedTool[] {
  if (!isObject(entry) || entry.type !== 'namespace') return placeTool(entry, '');
  return asArray(entry.tools).flatMap((member, index) => placeTool(member, `/tools/${index}`, asString(entry.name)));
}

/** Reads definitions in the shapes of Chat Completions, Responses, Messages and MCP, leaving out what is no tool. */
export const readTools = (definitions: readonly unknown[]): Tool[] =>
  definitions.flatMap(placeTools).map(({ tool }) => tool);

// The schema under which the model writes a call again. Servers turn it into a grammar.
import { fullName, type Tool } from '../../../core/tool.ts';
import type { Json } from '../../../util/json/json.ts';
import { childPointer } from '../../../util/json/pointer.ts';
import type { Fields } from '../../../util/json/value.ts';
import { type SimpleSchema, writeSchema } from '../../../validation/schema/simplify.ts';
import type { FailedArguments } from './failed-arguments.ts';

/** A valid value with more JSON than this is not written again. Shorter ones help the model to write the rest. */
const LONG_VALUE_BYTES = 200;

/** The formats that llama.cpp, vLLM, OpenAI and Anthropic all enforce. */
const COMMON_FORMATS: unknown[] = ['date', 'time', 'date-time', 'uuid'];

/** The key of the list in `listGrammar`. */
export const LIST_KEY = 'tool_calls';

/** A value of the failed call, with its JSON Pointer. */
interface Written {
  value: Json;
  path: string;
}

const partsOf = (values: Written[], kind: Json['kind']): (Written & { key: string })[] =>
  values
    .filter(({ value }) => value.kind === kind)
    .flatMap(({ value, path }) =>
      value.members().map(({ key, value }) => ({ key, value, path: childPointer(path, key) })),
    );

/**
 * `schema` without the properties whose values are valid and long, whose names are added to `omitted`. `written` are
 * the values that it describes.
 */
function withoutLongValues(
  schema: SimpleSchema,
  written: Written[],
  failed: FailedArguments,
  omitted: string[],
): SimpleSchema {
  const shorten = (part: SimpleSchema, given: Written[]) => withoutLongValues(part, given, failed, omitted);
  const values = written.filter(({ path }) => !failed.isFaulty(path));
  if (values.length === 0) return schema;
  if (schema.anyOf) return { ...schema, anyOf: schema.anyOf.map((branch) => shorten(branch, values)) };
  if (schema.items) return { ...schema, items: shorten(schema.items, partsOf(values, 'array')) };
  if (!schema.properties) return schema;

  const members = partsOf(values, 'object');
  const properties = new Map<string, SimpleSchema>();
  for (const [name, property] of schema.properties) {
    const given = members.filter(({ key }) => key === name);
    const isSettled = given.length === values.length && given.every(({ path }) => failed.isValid(path));
    if (isSettled && given.some(({ value }) => value.end - value.start > LONG_VALUE_BYTES)) omitted.push(name);
    else properties.set(name, shorten(property, given));
  }
  const required = schema.required?.filter((name) => properties.has(name) || !schema.properties?.has(name));
  return { ...schema, properties, required };
}

/** `schema` with the valid arguments fixed and put first. */
function withValidValuesFixed(schema: SimpleSchema, failed: FailedArguments): SimpleSchema {
  const fixed = (failed.json?.members() ?? [])
    .filter(({ key }) => schema.properties?.has(key) && failed.isValid(childPointer('', key)))
    .map(({ key, value }): [string, SimpleSchema] => [key, { enum: [value.parse()], constraints: {} }]);
  // A Map keeps a key where it first came, with the value that came last.
  const properties = new Map([...fixed, ...(schema.properties ?? []), ...fixed]);
  return { ...schema, properties, required: [...new Set([...fixed.map(([key]) => key), ...(schema.required ?? [])])] };
}

/**
 * Bounds and patterns are left out. Several servers refuse them, and a grammar that enforced them would bend a value
 * that is out of range into another that nobody asked for.
 */
function grammarKeywords({ type, anyOf, enum: values, otherProperties, constraints }: SimpleSchema): Fields {
  // Ollama's grammar reads a schema with no keywords as an object, so any value must be spelt out.
  if (!type && !anyOf && !values) return { type: ['string', 'number', 'boolean', 'array', 'object', 'null'] };
  if (type === 'string') return COMMON_FORMATS.includes(constraints.format) ? { format: constraints.format } : {};
  if (type !== 'object') return {};
  return { additionalProperties: otherProperties ? writeSchema(otherProperties, grammarKeywords) : false };
}

const objectOf = (properties: Fields) => ({
  type: 'object',
  properties,
  required: Object.keys(properties),
  additionalProperties: false,
});

/** One call to one tool, in the shape in which most models are trained to write calls. */
export function toolGrammar(tool: Tool, schema: SimpleSchema, failed: FailedArguments, hasSiblings: boolean): Fields {
  const omitted: string[] = [];
  const short = withoutLongValues(schema, failed.json ? [{ value: failed.json, path: '' }] : [], failed, omitted);
  // Fixed values tell the model which of several calls it is writing. They also stop a model that has no place for its
  // long value from writing it into another argument, on and on to the token limit.
  const fixesValues = hasSiblings || omitted.length > 0;
  return objectOf({
    name: { type: 'string', enum: [fullName(tool)] },
    arguments: writeSchema(fixesValues ? withValidValuesFixed(short, failed) : short, grammarKeywords),
  });
}

/** One call to any of the tools. OpenAI wants the root's type stated even beside a union. */
export const callGrammar = (tools: Fields[]): Fields =>
  tools.length === 1 ? (tools[0] as Fields) : { type: 'object', anyOf: tools };

/** A list of calls, in which a model can show that it wants more than one. */
export const listGrammar = (call: Fields): Fields =>
  objectOf({ [LIST_KEY]: { type: 'array', items: call, minItems: 1 } });

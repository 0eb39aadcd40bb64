import { asObject, type Fields, isObject } from '../../../util/json/value.ts';
import { isZod } from '../zod-exports.ts';
import { ZOD_HOLDER_KEYS } from '../zod-keys.ts';
import { type FrameworkReader, functionTool } from './reader.ts';

const isJsonSchema = (value: unknown): boolean =>
  isObject(value) && !isZod(value) && (String(value.type).toLowerCase() === 'object' || isObject(value.properties));

const schemaOf = (value: Fields) =>
  [...ZOD_HOLDER_KEYS, 'parametersJsonSchema'].map((key) => value[key]).find(isJsonSchema);

/** Whether the object wraps its definitions, as those of Chat Completions, Gemini, Bedrock and a namespace do. */
function isWrapper(value: Fields): boolean {
  if (value.type === 'namespace' || 'functionDeclarations' in value || 'toolSpec' in value) return true;
  return typeof asObject(value.function).name === 'string' && isObject(value.function);
}

/** An object that says what it is for and holds a JSON Schema. A `response_format` has a name and a `schema` too. */
const isBareDefinition = (value: Fields): boolean =>
  schemaOf(value) !== undefined && ('description' in value || ('name' in value && schemaOf(value) !== value.schema));

const isJsonDefinition = (value: unknown): boolean =>
  isObject(value) &&
  (isWrapper(value) ||
    isBareDefinition(value) ||
    (value.type === 'function' && 'name' in value && !isZod(value.parameters)));

/** Definitions that are written by hand, or made by a helper such as `zodFunction`. */
export const jsonDefinitions: FrameworkReader = {
  recognises: isJsonDefinition,
  isNamedByKey: (value) => !isWrapper(value) && value.name === undefined,
  read(value, { name }) {
    if (isZod(asObject(value.function).parameters)) throw new Error('its parameters are a Zod schema, not JSON Schema');
    if (isWrapper(value)) return { tools: [{ name: name ?? 'a definition', definition: value }] };
    if ((value.name ?? name) === undefined) throw new Error('a definition in it has no "name"');
    const strict = 'parameters' in value ? value.strict : undefined;
    return {
      tools: [functionTool(value.name ?? name, value.description, schemaOf(value) ?? value.parameters, strict)],
    };
  },
};

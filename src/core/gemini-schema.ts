// Gemini's `parameters` is a protocol buffer that resembles JSON Schema. Read as JSON Schema, some of its keywords
// would be ignored, and an enum of integers would refuse every value.
import { asString, isObject, tryParse } from '../util/json/value.ts';

const MAX_DEPTH = 200;
const SNAKE_CASE = /^((min|max)_(items|length|properties)|any_of|additional_properties|property_ordering)$/;
/** These are 64-bit integers, which the JSON form of a protocol buffer writes as strings. */
const COUNT = /^(min|max)(Items|Length|Properties)$/;

const asNumberIfNumeric = (value: unknown): unknown =>
  typeof value === 'string' && typeof tryParse(value) === 'number' ? Number(value) : value;

function keywordOf(key: string): string {
  if (key === 'ref' || key === 'defs') return `$${key}`;
  return SNAKE_CASE.test(key) ? key.replace(/_(.)/, (_, letter: string) => letter.toUpperCase()) : key;
}

/** The JSON Schema that means what a Gemini schema does. */
export function fromGeminiSchema(schema: unknown, depth = 0): unknown {
  // A schema this deep is past the validator's own limit, which then refuses it.
  if (!isObject(schema) || depth > MAX_DEPTH) return schema;
  const convert = (member: unknown) => fromGeminiSchema(member, depth + 1);
  const isNumeric = /^(integer|number)$/i.test(asString(schema.type) ?? '');

  function valueFor(keyword: string, value: unknown): unknown {
    if (keyword === 'type' && typeof value === 'string') return value.toLowerCase();
    if (keyword === '$ref' && typeof value === 'string') return value.replace(/^#\/defs\//, '#/$defs/');
    if (keyword === 'enum' && isNumeric && Array.isArray(value)) return value.map(asNumberIfNumeric);
    if (keyword === 'anyOf' && Array.isArray(value)) return value.map(convert);
    if (keyword === 'items' || keyword === 'additionalProperties') return convert(value);
    if ((keyword === 'properties' || keyword === '$defs') && isObject(value))
      return Object.fromEntries(Object.entries(value).map(([name, member]) => [name, convert(member)]));
    return COUNT.test(keyword) ? asNumberIfNumeric(value) : value;
  }

  const entries = Object.entries(schema)
    // The Python SDK writes null for each field that is not set.
    .filter(([key, value]) => (value !== null || key === 'const') && value !== 'TYPE_UNSPECIFIED')
    .map(([key, value]) => [keywordOf(key), valueFor(keywordOf(key), value)]);
  return Object.fromEntries(entries);
}

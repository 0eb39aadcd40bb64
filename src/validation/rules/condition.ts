// In JSON Schema, `properties` accepts an object that lacks them, and `maximum` accepts anything that is no number. A
// gate's author means neither: a timeout's `{"error": ...}` must not pass for `{"exit_code": 0}`.
import { type Fields, isObject } from '../../util/json/value.ts';
import { type WalkedSchema, walkSchema } from '../schema/walk.ts';

/** The keywords that test values of one type only, and let any other value pass. */
export const KEYWORDS_BY_TYPE = {
  object: ['properties', 'required', 'patternProperties', 'additionalProperties', 'minProperties', 'maxProperties'],
  array: ['items', 'prefixItems', 'contains', 'minItems', 'maxItems', 'uniqueItems'],
  string: ['pattern', 'minLength', 'maxLength'],
  number: ['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum', 'multipleOf'],
};

const hasType = (schema: Fields) => ['type', 'const', 'enum'].some((keyword) => keyword in schema);

function impliedTypes(schema: Fields): string[] {
  const implied = Object.entries(KEYWORDS_BY_TYPE).filter(([, keywords]) => keywords.some((each) => each in schema));
  return implied.map(([type]) => type);
}

/** Under `not` and `if`, a stricter schema can let more results pass. */
const isNegated = (place?: WalkedSchema): boolean =>
  place !== undefined && (place.keyword === 'not' || place.keyword === 'if' || isNegated(place.parent));

/** Returns a copy of a gate's `passes` with the `type` and `required` that it implies written out. */
export function completeCondition(written: unknown): unknown {
  if (!isObject(written)) return written;
  if (Object.keys(written).length === 0) return true;
  const root = JSON.parse(JSON.stringify(written)) as Fields;
  const places = [...walkSchema(root)];
  const negatesDefinitions = places.some((place) => '$ref' in place.schema && isNegated(place));
  for (const place of places) {
    const { schema, path } = place;
    if (isNegated(place) || (negatesDefinitions && /^\/(\$defs|definitions)\//.test(path))) continue;
    const types = impliedTypes(schema);
    if (!hasType(schema) && types.length > 0) schema.type = types.length > 1 ? types : types[0];
    const { properties } = schema;
    // A property whose schema is `false` must be absent.
    if (isObject(properties)) schema.required ??= Object.keys(properties).filter((key) => properties[key] !== false);
  }
  return hasType(root) ? root : { ...root, type: 'object' };
}

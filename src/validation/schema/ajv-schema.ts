import type { Fields } from '../../util/json/value.ts';
import { NUMBER_LIMITS } from './arithmetic.ts';
import { type Applicator, edgesOf, type Node } from './node.ts';
import { JSON_TYPES } from './types.ts';

/** Ajv needs the values of these keywords when it generates the code. */
const LITERAL = new Set(['type', 'format', 'dependentRequired', 'minContains', 'maxContains']);
/** These keywords are checked by `KeywordCallbacks`, which reads their values from the node. */
const BY_CALLBACK = new Set(['enum', 'pattern', 'uniqueItems', ...Object.keys(NUMBER_LIMITS)]);

const MEMBER = { subschema: [] };

function applicatorSchema(node: Node, keyword: Applicator): Fields {
  const call = (index: number) => ({ subschema: [keyword, index] });
  const edges = edgesOf(node, keyword);
  switch (keyword) {
    // A callback looks up each member's schemas, so that no property name is in the code. Ajv's own `properties` would
    // also skip a key named `__proto__`.
    case 'properties':
    case 'patternProperties':
    case 'additionalProperties':
    case 'unevaluatedProperties':
      return { additionalProperties: MEMBER };
    case 'prefixItems':
    case 'items':
    case 'unevaluatedItems':
      return { items: MEMBER };
    case 'anyOf':
    case 'oneOf':
      return { [keyword]: true };
    case 'allOf':
      return { allOf: edges.map((_edge, index) => call(index)) };
    case 'dependentSchemas':
      return { dependentSchemas: Object.fromEntries(edges.map(({ name }, index) => [name, call(index)])) };
    default:
      return { [keyword]: call(0) };
  }
}

/**
 * Writes one node as a schema for Ajv. Subschemas become callbacks and limits become `$data` references, so nodes that
 * differ only in those give the same schema and share its compiled code.
 */
export function toAjvSchema(node: Node): Fields {
  const schema: Fields = {};
  for (const [keyword, value] of Object.entries(node.asserts)) {
    schema[keyword] = LITERAL.has(keyword) ? value : BY_CALLBACK.has(keyword) ? true : { $data: `/${keyword}` };
    // A number too large for a double is parsed as Infinity, on which Ajv skips the limits. Requiring some type refuses
    // it.
    if (keyword in NUMBER_LIMITS) schema.type ??= JSON_TYPES;
  }
  for (const keyword of Object.keys(node.edges) as Applicator[]) Object.assign(schema, applicatorSchema(node, keyword));
  return schema;
}

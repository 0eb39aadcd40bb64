import type { Fields } from '../../util/json/value.ts';
import { NUMBER_LIMITS } from './arithmetic.ts';
import { type Applicator, edgesOf, type Node } from './node.ts';
import { JSON_TYPES } from './types.ts';

/** Ajv needs these values to write its code. */
const LITERAL = new Set(['type', 'pattern', 'format', 'dependentRequired', 'minContains', 'maxContains']);
/** The host answers these from the node. */
const HOSTED = new Set(['enum', 'uniqueItems', ...Object.keys(NUMBER_LIMITS)]);

const MEMBER = { subschema: [] };

function applicatorShape(node: Node, keyword: Applicator): Fields {
  const call = (index: number) => ({ subschema: [keyword, index] });
  const edges = edgesOf(node, keyword);
  switch (keyword) {
    // The host looks up each member's schemas, so no name is in the code. Ajv's `properties` passes over `__proto__`.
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
 * One node as a schema for Ajv. Its subschemas are calls and its limits are data,
 * so nodes that differ only in those have the same shape, and share its code.
 */
export function shapeOf(node: Node): Fields {
  const shape: Fields = {};
  for (const [keyword, value] of Object.entries(node.asserts)) {
    shape[keyword] = LITERAL.has(keyword) ? value : HOSTED.has(keyword) ? true : { $data: `/${keyword}` };
    // A number too large for a double has no type, and would escape every limit.
    if (keyword in NUMBER_LIMITS) shape.type ??= JSON_TYPES;
  }
  for (const keyword of Object.keys(node.edges) as Applicator[]) Object.assign(shape, applicatorShape(node, keyword));
  return shape;
}

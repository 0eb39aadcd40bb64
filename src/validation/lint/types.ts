import { isObject } from '../../util/json/value.ts';
import { allowedBy, allowsAnyType } from '../schema/allowed.ts';
import { show } from '../schema/describe.ts';
import { conjuncts, edgesOf, type Node } from '../schema/node.ts';
import { normaliseType, typeOf } from '../schema/types.ts';
import type { ObjectNode } from './linted-schema.ts';
import { advice, error, type Lint } from './problem.ts';

/**
 * The properties that a node declares. An untyped node under `if`, `not` or the like only tests those declared
 * elsewhere.
 */
export const declaredProperties = (node: Node) =>
  /\/(if|then|else|not|dependentSchemas\/[^/]*)$/.test(node.path) && !node.asserts.type
    ? []
    : edgesOf(node, 'properties');

function likelyType({ schema }: Node): string {
  if (!isObject(schema)) return 'string';
  if ('properties' in schema) return 'object';
  if ('items' in schema) return 'array';
  return schema.default == null ? 'string' : typeOf(schema.default);
}

function* foreignNames({ schema, path }: ObjectNode) {
  for (const name of [schema.type].flat()) {
    const type = normaliseType(name);
    if (type === undefined || (type === name && type !== 'any')) continue;
    const fix = type === 'any' ? 'leave type out, or list the types' : `write "${type}"`;
    yield advice('unknown_type', `${path}/type`, `callsieve reads ${show(name)}, but it is not JSON Schema`, fix);
  }
}

const hasItems = ({ schema }: Node) => isObject(schema) && ('items' in schema || 'prefixItems' in schema);

export const lintTypes: Lint = function* ({ nodes }) {
  for (const node of nodes) {
    yield* foreignNames(node);
    if (node.asserts.type?.includes('array') && !conjuncts(node).some(hasItems)) {
      const fix = 'add "items": {"type": "string"} or the like, or "items": {} for anything';
      yield error('array_without_items', node.path, 'the array has no items, which OpenAI and Gemini refuse', fix);
    }
    for (const { name, path, node: property } of declaredProperties(node)) {
      if (name === 'additionalProperties' && typeof property.schema === 'boolean')
        yield error('bad_additional_properties', path, 'here it declares an argument', 'move it out of properties');
      // A property with a skipped keyword already has an error, and one with a `type` such as "any" is untyped on
      // purpose.
      else if (
        !property.hasSkippedKeyword &&
        !(isObject(property.schema) && 'type' in property.schema) &&
        allowsAnyType(allowedBy(property))
      )
        yield advice(
          'property_without_type',
          path,
          'the property has no type, so any value passes',
          `add "type": "${likelyType(property)}" or the like`,
        );
    }
  }
};

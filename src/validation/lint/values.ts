import { Json } from '../../util/json/json.ts';
import { asArray, isContainer } from '../../util/json/value.ts';
import { allowedBy } from '../schema/allowed.ts';
import { compare } from '../schema/arithmetic.ts';
import { describe, list, nameTypes, show } from '../schema/describe.ts';
import { memberOf } from '../schema/equality.ts';
import { includesType, type JsonType, typeOf } from '../schema/types.ts';
import type { ObjectNode } from './linted-schema.ts';
import { advice, error, type Lint } from './problem.ts';

const RANGES = [
  ['minimum', 'maximum'],
  ['minLength', 'maxLength'],
  ['minItems', 'maxItems'],
  ['minProperties', 'maxProperties'],
] as const;

/**
 * Suggests the same value in an allowed type, such as 10 for "10". Failing that, it suggests removing it or adding its
 * type.
 */
function retypeFix(value: unknown, types: readonly JsonType[]): string {
  const retyped =
    typeof value === 'string'
      ? Json.tryRead(value)?.parse()
      : value === null || isContainer(value)
        ? undefined
        : String(value);
  const fits = retyped !== undefined && includesType(types, typeOf(retyped));
  return fits ? `write ${show(retyped)}` : `remove it, or add "${typeOf(value)}" to type`;
}

function* lintEnum({ schema, path, asserts: { type }, nullable }: ObjectNode) {
  if (Array.isArray(schema.enum) && schema.enum.length === 0)
    yield error(
      'enum_mismatch',
      `${path}/enum`,
      'the enum is empty, so no value passes',
      'list the values, or remove enum',
    );
  const values = asArray(schema.enum).map((value, index): [string, unknown] => [`${path}/enum/${index}`, value]);
  if ('const' in schema) values.push([`${path}/const`, schema.const]);
  for (const [at, value] of values) {
    if (!type || includesType(type, typeOf(value)) || (value === null && nullable)) continue;
    yield error(
      'enum_mismatch',
      at,
      `${describe(value)} is not ${nameTypes(type)}, so it can never be sent`,
      retypeFix(value, type),
    );
  }
}

/** Checks that a default is valid, because models copy it into their calls, which would then be refused. */
function* lintDefault(node: ObjectNode) {
  const { default: value } = node.schema;
  if (value === undefined) return;
  const { types, values } = allowedBy(node);
  const path = `${node.path}/default`;
  // Schema generators write null to mean "there is no default", so that is only advice.
  const report = value === null ? advice : error;
  if (types.length > 0 && !includesType(types, typeOf(value)))
    yield report(
      'default_mismatch',
      path,
      `the default, ${describe(value)}, is not ${nameTypes(types)}`,
      retypeFix(value, types),
    );
  else if (values?.length && !memberOf(values)(value))
    yield advice(
      'default_mismatch',
      path,
      `the default, ${show(value)}, is not in the enum`,
      `remove it, or write one of ${list(values)}`,
    );
}

export const lintValues: Lint = function* ({ nodes }) {
  for (const node of nodes) {
    yield* lintEnum(node);
    yield* lintDefault(node);
    for (const [low, high] of RANGES) {
      const [least, most] = [node.asserts[low], node.asserts[high]];
      if (least !== undefined && most !== undefined && compare(least, most) > 0)
        yield error(
          'empty_range',
          `${node.path}/${low}`,
          `${low} ${least} is above ${high} ${most}`,
          'swap or correct them',
        );
    }
  }
};

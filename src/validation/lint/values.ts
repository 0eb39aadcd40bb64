import { Json } from '../../util/json/json.ts';
import { asArray, isContainer } from '../../util/json/value.ts';
import { allowedBy } from '../schema/allowed.ts';
import { compare } from '../schema/arithmetic.ts';
import { describe, list, nameTypes, show } from '../schema/describe.ts';
import { oneOfThese } from '../schema/equality.ts';
import { includesType, type JsonType, typeOf } from '../schema/types.ts';
import { advice, error, type Lint } from './problem.ts';
import type { Written } from './subject.ts';

const RANGES = [
  ['minimum', 'maximum'],
  ['minLength', 'maxLength'],
  ['minItems', 'maxItems'],
  ['minProperties', 'maxProperties'],
] as const;

/** The same value in a type that is allowed, such as 10 for "10", or else the other way out. */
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

function* lintEnum({ schema, path, asserts: { type }, nullable }: Written) {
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

/** Models copy a default into their calls, which are then refused. */
function* lintDefault(node: Written) {
  const { default: value } = node.schema;
  if (value === undefined) return;
  const { types, values } = allowedBy(node);
  const path = `${node.path}/default`;
  // Generators write null for "there is no default".
  const report = value === null ? advice : error;
  if (types.length > 0 && !includesType(types, typeOf(value)))
    yield report(
      'default_mismatch',
      path,
      `the default, ${describe(value)}, is not ${nameTypes(types)}`,
      retypeFix(value, types),
    );
  else if (values?.length && !oneOfThese(values)(value))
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

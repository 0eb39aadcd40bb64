import { BigNumber } from '../../util/json/big-number.ts';

export const JSON_TYPES = ['string', 'integer', 'number', 'boolean', 'array', 'object', 'null'] as const;
export type JsonType = (typeof JSON_TYPES)[number];

/** The names of the types in Python, Java and Go, which appear in hand-written and converted tool definitions. */
const OTHER_NAMES: Record<JsonType | 'any', string[]> = {
  string: ['str', 'char'],
  integer: ['int', 'long', 'short', 'int32', 'int64'],
  number: ['float', 'double', 'float32', 'float64'],
  boolean: ['bool'],
  array: ['list', 'tuple', 'arraylist'],
  object: ['dict', 'map', 'hashmap'],
  null: ['none', 'nonetype'],
  any: ['type_unspecified'],
};

const BY_NAME = new Map(
  ([...JSON_TYPES, 'any'] as const).flatMap((type) => [type, ...OTHER_NAMES[type]].map((name) => [name, type])),
);

/**
 * The JSON type for a name such as `STRING` or `dict`. The result `any` allows every type; undefined is an unknown
 * name.
 */
export const normaliseType = (name: unknown): JsonType | 'any' | undefined =>
  typeof name === 'string' ? BY_NAME.get(name.toLowerCase()) : undefined;

/** The narrowest type of a parsed value. */
export function typeOf(value: unknown): JsonType {
  if (value === null) return 'null';
  if (Array.isArray(value)) return 'array';
  if (value instanceof BigNumber) return value.isInteger ? 'integer' : 'number';
  return Number.isInteger(value) ? 'integer' : (typeof value as JsonType);
}

export const includesType = (types: readonly JsonType[], type: JsonType): boolean =>
  types.includes(type) || (type === 'integer' && types.includes('number'));

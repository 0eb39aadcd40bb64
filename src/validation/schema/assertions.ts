import type { JudgeSettings } from '../../core/options.ts';
import { isNumber } from '../../util/json/big-number.ts';
import { childPointer } from '../../util/json/pointer.ts';
import { asObject, type Fields, isObject } from '../../util/json/value.ts';
import type { NumberLimit } from './arithmetic.ts';
import { show } from './describe.ts';
import { equalityKey } from './equality.ts';
import { formatName } from './formats.ts';
import type { Assertions, CountKeyword } from './node.ts';
import { type JsonType, normaliseType, typeOf } from './types.ts';

/** Stores a keyword's value in `asserts`, or returns the reason why the value cannot be used. */
type Reader = (value: unknown, asserts: Assertions, schema: Fields) => string | undefined;

const isNames = (value: unknown): value is string[] =>
  Array.isArray(value) && value.every((name) => typeof name === 'string');

const numberLimit =
  (keyword: NumberLimit, kind = 'a number', above = Number.NEGATIVE_INFINITY): Reader =>
  (value, asserts) => {
    if (!isNumber(value) || !Number.isFinite(Number(value)) || Number(value) <= above) return `must be ${kind}`;
    asserts[keyword] = value;
  };

const count =
  (keyword: CountKeyword): Reader =>
  (value, asserts) => {
    if (typeOf(value) !== 'integer' || Number(value) < 0) return 'must be a whole number, 0 or more';
    asserts[keyword] = Number(value);
  };

/** In draft 4 and OpenAPI 3.0, the exclusive keyword is a flag on the inclusive one. */
function limits(inclusive: NumberLimit, exclusive: NumberLimit): [string, Reader][] {
  const [asInclusive, asExclusive] = [numberLimit(inclusive), numberLimit(exclusive)];
  return [
    [
      inclusive,
      (value, asserts, schema) => (schema[exclusive] === true ? asExclusive : asInclusive)(value, asserts, schema),
    ],
    [
      exclusive,
      (value, asserts, schema) => (typeof value === 'boolean' ? undefined : asExclusive(value, asserts, schema)),
    ],
  ];
}

function allowOnly(values: unknown[], asserts: Assertions): undefined {
  const before = asserts.enum && new Set(asserts.enum.map(equalityKey));
  asserts.enum = before ? values.filter((value) => before.has(equalityKey(value))) : values;
}

const READERS = new Map<string, Reader>([
  ...limits('minimum', 'exclusiveMinimum'),
  ...limits('maximum', 'exclusiveMaximum'),
  ...(['Length', 'Items', 'Properties', 'Contains'] as const)
    .flatMap((noun) => [`min${noun}`, `max${noun}`] as const)
    .map((keyword): [string, Reader] => [keyword, count(keyword)]),
  ...Object.entries<Reader>({
    multipleOf: numberLimit('multipleOf', 'a number above 0', 0),
    type(value, asserts) {
      // YAML reads an unquoted `null` in a list of types as the value null, where the type's name was meant.
      const types = Array.isArray(value) ? value.map((name) => normaliseType(name ?? 'null')) : [normaliseType(value)];
      if (types.length === 0 || types.includes(undefined)) return 'must be a JSON type or a list of them';
      if (!types.includes('any')) asserts.type = [...new Set(types as JsonType[])];
    },
    enum: (value, asserts) => (Array.isArray(value) ? allowOnly(value, asserts) : 'must be a list'),
    const: (value, asserts) => allowOnly([value], asserts),
    uniqueItems(value, asserts) {
      if (typeof value !== 'boolean') return 'must be true or false';
      if (value) asserts.uniqueItems = true;
    },
    required(value, asserts) {
      if (Array.isArray(value)) asserts.required = [...new Set(value.filter((name) => typeof name === 'string'))];
      return isNames(value) ? undefined : 'must be a list of names';
    },
    dependentRequired: (value) =>
      isObject(value) && Object.values(value).every(isNames) ? undefined : 'must map names to lists of names',
  }),
]);

/** Reads the keywords that test a value directly, except `pattern`. Each keyword that cannot be used is reported to `skip`. */
export function readAssertions(
  schema: Fields,
  path: string,
  formats: JudgeSettings['formats'],
  skip: (schemaPath: string, message: string) => void,
): Assertions {
  const asserts: Assertions = {};
  for (const keyword of Object.keys(schema)) {
    const problem = READERS.get(keyword)?.(schema[keyword], asserts, schema);
    if (problem) skip(childPointer(path, keyword), `${keyword} ${problem}, got ${show(schema[keyword])}`);
  }
  if (typeof schema.format === 'string' && formats !== 'off') {
    const format = formatName(schema.format, formats === 'lenient');
    if (format) asserts.format = format;
  }
  if (schema.dependencies || schema.dependentRequired) {
    const entries = [schema.dependencies, schema.dependentRequired].flatMap((map) => Object.entries(asObject(map)));
    asserts.dependentRequired = Object.fromEntries(
      entries.filter((entry): entry is [string, string[]] => isNames(entry[1])),
    );
  }
  return asserts;
}

// Validates settings against the schema. No message quotes a value, since a misplaced API key would end up in a log.

import { Ajv, type ErrorObject } from 'ajv';
import { isNumber } from '../util/json/big-number.ts';
import { childPointer, pointerKeys } from '../util/json/pointer.ts';
import type { Fields } from '../util/json/value.ts';
import { didYouMean } from '../util/text/similarity.ts';
import { SCHEMA, type Shape, settingsIn } from './schema.ts';

interface SettingError {
  pointer: string;
  message: string;
}

const TYPE_NAMES: Record<string, string> = {
  string: 'text',
  integer: 'a whole number',
  number: 'a number',
  boolean: 'true or false',
  array: 'a list',
  object: 'a mapping of keys to values',
};
const COMPARISONS: Record<string, string> = { '>=': 'at least', '<=': 'at most', '>': 'above' };

/** `/gates/0/require` as `gates[0].require`. */
export const settingName = (pointer: string): string =>
  pointerKeys(pointer)
    .map((key, depth) => (/^\d+$/.test(key) ? `[${key}]` : depth > 0 ? `.${key}` : key))
    .join('');

function unknownKey(parent: string, key: string, known: readonly string[]): SettingError {
  // Typos such as `{ apiKey:sk-1 }` or `clientKeys: [{ sk-1: web }]` turn a secret into a key, so only plain names are
  // shown.
  const isName = /^[A-Za-z$_.-]{1,32}$/.test(key) && !parent.startsWith('/clientKeys');
  const pointer = childPointer(parent, key);
  const subject = isName ? settingName(pointer) : `a key${parent && ` of ${settingName(parent)}`}`;
  const isMisplaced =
    parent.startsWith('/profiles/') && Object.hasOwn(SCHEMA.properties, key) && known.includes('models');
  // A near miss beside the key is likelier than the same name inside a group, as `models` is for `model`.
  const siblings = known.filter((name) => !name.includes('.'));
  const meant = didYouMean(key, siblings, 0.2) ?? didYouMean(key, known);
  const advice = isMisplaced ? 'it belongs at the top level' : `did you mean ${meant}?`;
  return { pointer, message: `${subject} is not a setting; ${advice}` };
}

function describeError({ keyword, params, parentSchema, data, message }: ErrorObject): string | undefined {
  if (keyword === 'type') {
    const types: string[] = [params.type].flat();
    if (data === null && types.includes('array')) return 'has no value; write [] for none, or remove it';
    const needsQuotes = types.includes('string') && (isNumber(data) || typeof data === 'boolean');
    return `must be ${types.map((type) => TYPE_NAMES[type]).join(', or ')}${needsQuotes ? '; put it in quotes' : ''}`;
  }
  if (keyword === 'enum') return `must be one of ${params.allowedValues.join(', ')}`;
  if (keyword === 'required') return `needs ${params.missingProperty}`;
  if (keyword === 'pattern') return (parentSchema as Shape).patternErrorMessage;
  if (params.comparison) return `must be ${COMPARISONS[params.comparison]} ${params.limit}`;
  return keyword.startsWith('min') ? 'must not be empty' : message;
}

function explain(error: ErrorObject): SettingError {
  const { keyword, instancePath, params, propertyName } = error;
  if (keyword === 'additionalProperties') {
    const known = settingsIn(instancePath ? (error.parentSchema as Shape) : SCHEMA).map(({ keys }) => keys.join('.'));
    return unknownKey(instancePath, params.additionalProperty, known);
  }
  const pointer = propertyName === undefined ? instancePath : childPointer(instancePath, propertyName);
  return { pointer, message: `${settingName(pointer)} ${describeError(error)}` };
}

/**
 * Gives what the schema refuses in a set of values, one problem for each place. Compiling the whole schema would
 * slow the proxy's start, so only the settings in `keys` are compiled; a profile refers to nearly all.
 */
export function validatorFor(keys: readonly string[]): (values: Fields) => SettingError[] {
  const used = Object.entries(SCHEMA.properties).filter(
    ([key]) => keys.includes(key) || keys.includes('profiles') || (key === 'upstream' && keys.includes('fallback')),
  );
  const ajv = new Ajv({
    allErrors: true,
    verbose: true,
    strict: false,
    meta: false,
    validateSchema: false,
    code: { optimize: false },
  });
  const check = ajv.compile({ ...SCHEMA, properties: Object.fromEntries(used) });
  return (values) => {
    check(values);
    const problems = (check.errors ?? []).filter(({ keyword }) => keyword !== 'propertyNames').map(explain);
    return [...new Map(problems.map((problem) => [problem.pointer, problem])).values()];
  };
}

// The checker may be called from untyped JavaScript, so its inputs are validated here.
import { checkNames } from '../config/check-names.ts';
import { Layers } from '../config/layer.ts';
import { LIMITS } from '../core/limits.ts';
import type { RequestSettings } from '../core/options.ts';
import type { Tool } from '../core/tool.ts';
import { InputError } from '../util/input-error.ts';
import { asObject, isObject } from '../util/json/value.ts';

const OPTIONS = ['unknownArguments', 'formats', 'ignore', 'repair', 'skipRepairs'] as const;

/** These options have the same meanings and defaults as the proxy's settings of the same names, but `repair` is off. */
export type CheckerOptions = Partial<Pick<RequestSettings, (typeof OPTIONS)[number]>>;

/**
 * Validates the options as the proxy would. The proxy's other settings are refused, since they would have no effect
 * here.
 */
export function readOptions(options: unknown): CheckerOptions {
  if (!isObject(options)) throw new InputError('createChecker: the options must be an object');
  const unknownKey = Object.keys(options).find((key) => !OPTIONS.some((option) => option === key));
  if (unknownKey !== undefined)
    throw new InputError(`createChecker: ${unknownKey} is not an option; the options are ${OPTIONS.join(', ')}`);
  if (Object.keys(options).length === 0) return {};

  const layers = new Layers([{ values: options, place: () => 'createChecker' }]);
  checkNames(layers.values, '', layers);
  return { ...layers.values, repair: options.repair === true };
}

/**
 * Refuses a schema object from a library such as Zod. Read as JSON Schema it has no keywords, and would pass every
 * call.
 */
export function refuseSchemaObject({ name, schema }: Tool): void {
  const parts = [schema, asObject(schema).parse, ...Object.values(asObject(schema))];
  if (!parts.some((part) => typeof part === 'function')) return;
  throw new InputError(
    `createChecker: the schema of ${name} is not JSON Schema; convert it first, as with Zod's z.toJSONSchema(schema)`,
  );
}

/**
 * Serialises parsed arguments. A value too deep for JSON.stringify becomes text that the check then refuses as too
 * deep.
 */
export function textOf(value: unknown): string {
  try {
    return typeof value === 'string' ? value : JSON.stringify(value);
  } catch (error) {
    if (error instanceof RangeError) return '{"":'.repeat(LIMITS.depth + 1);
    throw new InputError(`check: the arguments are not JSON: ${(error as Error).message}`);
  }
}

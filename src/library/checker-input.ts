// What a program hands the checker may come from JavaScript, so none of it is taken on trust.
import { checkNames } from '../config/check-names.ts';
import { Layers } from '../config/layer.ts';
import { LIMITS } from '../core/limits.ts';
import type { RequestSettings } from '../core/options.ts';
import type { Tool } from '../core/tool.ts';
import { InputError } from '../util/input-error.ts';
import { asObject, isObject } from '../util/json/value.ts';

const OPTIONS = ['unknownArguments', 'formats', 'ignore', 'repair', 'skipRepairs'] as const;

/** As in the proxy's settings, and with the same defaults. */
export type CheckerOptions = Partial<Pick<RequestSettings, (typeof OPTIONS)[number]>>;

/** Refuses what the proxy would refuse, and its other settings, which would do nothing here. */
export function readOptions(options: unknown): CheckerOptions {
  if (!isObject(options)) throw new InputError('createChecker: the options must be an object');
  const stranger = Object.keys(options).find((key) => !OPTIONS.some((option) => option === key));
  if (stranger !== undefined)
    throw new InputError(`createChecker: ${stranger} is not an option; the options are ${OPTIONS.join(', ')}`);
  if (Object.keys(options).length === 0) return {};

  const layers = new Layers([{ values: options, place: () => 'createChecker' }]);
  checkNames(layers.values, '', layers);
  return layers.values;
}

/** Read as JSON Schema, the object of a library such as Zod has no keywords, so it would let every call through. */
export function refuseSchemaObject({ name, schema }: Tool): void {
  const parts = [schema, asObject(schema).parse, ...Object.values(asObject(schema))];
  if (!parts.some((part) => typeof part === 'function')) return;
  throw new InputError(
    `createChecker: the schema of ${name} is not JSON Schema; convert it first, as with Zod's z.toJSONSchema(schema)`,
  );
}

/** A parsed value as text. One that is too deep to write becomes text that the check refuses as too deep. */
export function textOf(value: unknown): string {
  try {
    return typeof value === 'string' ? value : JSON.stringify(value);
  } catch (error) {
    if (error instanceof RangeError) return '{"":'.repeat(LIMITS.depth + 1);
    throw new InputError(`check: the arguments are not JSON: ${(error as Error).message}`);
  }
}

// Whether the result of a check opens a gate.

import { LIMITS } from '../../core/limits.ts';
import type { Gate } from '../../core/options.ts';
import type { Step } from '../../core/request.ts';
import { asObject, asString, isObject } from '../../util/json/value.ts';
import { clip } from '../../util/text/clip.ts';
import { compileSchema, type Validator } from '../schema/compile.ts';
import { show } from '../schema/describe.ts';
import { readResult } from './result.ts';

const DEFAULT_CONDITION = { type: 'object', required: ['valid'], properties: { valid: { const: true } } };
const MAX_QUOTE = 600;

/** In JSON Schema `required` says nothing of a string, so the text of an exception would open the gate. */
function withType(schema: unknown): unknown {
  if (!isObject(schema) || ['type', 'const', 'enum'].some((keyword) => keyword in schema)) return schema;
  return Object.keys(schema).length === 0 ? true : { ...schema, type: 'pattern' in schema ? 'string' : 'object' };
}

/** The same object each time, by which its reading is found again. A validator might be that of a check out of time. */
const schemas = new WeakMap<Gate, unknown>();

/** With `wantsText`, it judges the result's text, even where that happens to be JSON. */
export function conditionOf(gate: Gate): { validator: Validator; wantsText: boolean } {
  const schema = schemas.get(gate) ?? withType(gate.passes ?? DEFAULT_CONDITION);
  schemas.set(gate, schema);
  const validator = compileSchema(schema, { formats: 'lenient', unknownArguments: 'schema' });
  return { validator, wantsText: asObject(schema).type === 'string' };
}

/** What a result says went wrong. */
function errorsOf(value: unknown): string | undefined {
  const { errors, error } = asObject(value);
  const texts = [errors || error || []]
    .flat()
    .slice(0, LIMITS.faults)
    .map((each) => asString(each) ?? asString(asObject(each).message) ?? show(each, MAX_QUOTE));
  return clip(texts.join('; '), MAX_QUOTE) || undefined;
}

/** Why a call's result does not pass, in words that follow the tool's name; undefined if it does. */
export function failureOf(step: Step, gate: Gate): string | undefined {
  if (step.result === undefined) return 'has no result';
  const { text, value, isError } = readResult(step.result());
  const failed = (cause: string) => `failed (${errorsOf(value) ?? cause})`;
  if (step.failed || isError) return failed('its result is an error');
  const { validator, wantsText } = conditionOf(gate);
  const [violation] = validator.validate(wantsText || value === undefined ? text : value);
  if (!violation) return undefined;
  const isUnreadable = value === undefined && violation.code === 'wrong_type';
  return failed(isUnreadable ? 'its result is not JSON' : `in its result, ${violation.message}`);
}

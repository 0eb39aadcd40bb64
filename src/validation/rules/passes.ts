// Decides whether the result of a gate's required tool meets the gate's `passes` condition.

import { LIMITS } from '../../core/limits.ts';
import type { Gate } from '../../core/options.ts';
import type { Step } from '../../core/request.ts';
import { asObject, asString, isObject } from '../../util/json/value.ts';
import { clip } from '../../util/text/clip.ts';
import { compileSchema, type Validator } from '../schema/compile.ts';
import { show } from '../schema/describe.ts';
import { LimitError } from '../work.ts';
import { completeCondition } from './condition.ts';
import { readResult } from './result.ts';

const DEFAULT_CONDITION = { type: 'object', required: ['valid'], properties: { valid: { const: true } } };
const MAX_QUOTE = 600;

/**
 * Keeps one schema object for each condition, because compiled schemas are cached by identity. The validator itself is not
 * kept, since one that ran out of time while compiling would fail forever.
 */
const schemas = new WeakMap<object, unknown>();

/**
 * Compiles the gate's condition. If `wantsText` is set, it applies to the result's text even when that is valid JSON.
 */
export function conditionOf(gate: Gate): { validator: Validator; wantsText: boolean } {
  const written = gate.passes ?? DEFAULT_CONDITION;
  if (isObject(written) && !schemas.has(written)) schemas.set(written, completeCondition(written));
  const schema = isObject(written) ? schemas.get(written) : written;
  const validator = compileSchema(schema, { formats: 'lenient', unknownArguments: 'schema' });
  return { validator, wantsText: asObject(schema).type === 'string' };
}

/** The text of the result's `errors` or `error` member, if it has one. */
function errorsOf(value: unknown): string | undefined {
  const { errors, error } = asObject(value);
  const texts = [errors || error || []]
    .flat()
    .slice(0, LIMITS.faults)
    .map((each) => asString(each) ?? asString(asObject(each).message) ?? show(each, MAX_QUOTE));
  return clip(texts.join('; '), MAX_QUOTE) || undefined;
}

/** Says why a call's result fails the gate, in words that follow the tool's name. Returns undefined if it passes. */
export function failureOf(step: Step, gate: Gate): string | undefined {
  if (step.result === undefined) return 'has no result';
  const { text, value, isError } = readResult(step.result());
  const failed = (cause: string) => `failed (${errorsOf(value) ?? cause})`;
  if (step.failed || isError) return failed('its result is an error');
  const { validator, wantsText } = conditionOf(gate);
  const [violation] = validator.validate(wantsText || value === undefined ? text : value);
  if (!violation) return undefined;
  if (violation.code === 'unchecked_call')
    throw new LimitError("a tool's result is too large or too complex for its gate");
  const isUnreadable = value === undefined && violation.code === 'wrong_type';
  return failed(isUnreadable ? 'its result is not JSON' : `in its result, ${violation.message}`);
}

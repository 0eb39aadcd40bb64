import type { Finding } from '../../core/fault.ts';
import type { Call } from '../../core/reply.ts';
import { compileSchema } from '../schema/compile.ts';
import type { Violation } from '../schema/violation.ts';
import { aboutCall, type CheckOptions } from './context.ts';
import { parseArguments } from './parse-arguments.ts';

const asFinding = (call: Call, { code, path, message, schemaPath }: Violation): Finding => ({
  ...aboutCall(call, code, message),
  path: path || null,
  ...(schemaPath !== undefined && { schemaPath }),
});

/** Checks that the call's text is one JSON object that satisfies `schema`. The caller adds the call's position. */
export function checkArguments(call: Call, schema: unknown, options: CheckOptions): Finding[] {
  const parsed = parseArguments(call.arguments);
  const maxViolations = options.ignore?.length ? Number.POSITIVE_INFINITY : undefined;
  const violations = 'code' in parsed ? [parsed] : compileSchema(schema, options).validate(parsed.value, maxViolations);
  return violations.map((violation) => asFinding(call, violation));
}

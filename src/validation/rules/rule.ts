import type { FaultCode, Finding } from '../../core/fault.ts';
import type { Call, Choice } from '../../core/reply.ts';
import { fullName, type ToolName } from '../../core/tool.ts';
import { matchesAny } from '../../util/glob.ts';
import { aboutCall, forEachCall } from '../checks/context.ts';

/** Whether one of the globs in a setting fits the tool, with its namespace or without. */
export const isNamedBy = (patterns: readonly string[], tool: ToolName): boolean =>
  matchesAny(patterns, tool.name) || (tool.namespace !== undefined && matchesAny(patterns, fullName(tool)));

/** A finding for each call of which `objection` has something to say. */
export const refuseCalls = (
  choice: Choice,
  code: FaultCode,
  objection: (call: Call) => string | undefined,
): Finding[] =>
  forEachCall(choice, (call) => {
    const message = objection(call);
    return message === undefined ? [] : [aboutCall(call, code, message)];
  });

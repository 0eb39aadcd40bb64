import type { FaultCode, Finding } from '../../core/fault.ts';
import type { Call, Choice } from '../../core/reply.ts';
import { fullName, type ToolName } from '../../core/tool.ts';
import { matchesAny } from '../../util/glob.ts';
import { aboutCall, forEachCall } from '../checks/context.ts';

/** Whether one of a setting's globs matches the tool's name, with or without its namespace. */
export const isNamedBy = (patterns: readonly string[], tool: ToolName): boolean =>
  matchesAny(patterns, tool.name) || (tool.namespace !== undefined && matchesAny(patterns, fullName(tool)));

/** Gives a finding for each call for which `objection` returns a message. */
export const refuseCalls = (
  choice: Choice,
  code: FaultCode,
  objection: (call: Call) => string | undefined,
): Finding[] =>
  forEachCall(choice, (call) => {
    const message = objection(call);
    return message === undefined ? [] : [aboutCall(call, code, message)];
  });

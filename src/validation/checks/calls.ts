import type { Finding } from '../../core/fault.ts';
import type { Call, Choice } from '../../core/reply.ts';
import { findTool, findTools, type Tool } from '../../core/tool.ts';
import { countSteps, withinLimits } from '../work.ts';
import { checkArguments } from './arguments.ts';
import { type CheckContext, type CheckOptions, forEachCall, uncheckedFinding } from './context.ts';
import { truncated, wasCut } from './truncated.ts';
import { unknownTool, wrongKind } from './unknown-tool.ts';

/**
 * A client that joins several tool servers may declare a name twice. The model saw both definitions, so a call may fit
 * either, and one that fits none gets the faults of the closest.
 */
function checkAgainstAny(call: Call, tools: readonly Tool[], options: CheckOptions): Finding[] {
  let closest: Finding[] | undefined;
  for (const { kind, schema } of tools) {
    if (kind !== 'function') continue;
    if (closest) countSteps('textSteps', call.arguments.length);
    const findings = checkArguments(call, schema, options);
    if (findings.length === 0) return findings;
    if (!closest || findings.length < closest.length) closest = findings;
  }
  return closest ?? [];
}

/**
 * Checks that the call is complete, that its tool exists, and then its arguments. An earlier failure skips the
 * arguments.
 */
function checkCall(call: Call, isCut: boolean, { request, options }: CheckContext): Finding[] {
  // Tools of different kinds may share a name, so one of the call's own kind is preferred.
  const named = findTool(request.tools, call);
  const tool =
    named?.kind === call.kind
      ? named
      : (findTool(
          request.tools.filter(({ kind }) => kind === call.kind),
          call,
        ) ?? named);
  const unknown = tool || request.moreToolsUpstream ? [] : [unknownTool(call, request)];
  // The arguments of a truncated call are not checked, since what they lack is not the model's mistake.
  if (isCut) return [truncated(call, request), ...unknown];
  if (unknown.length > 0) return unknown;
  if (tool && tool.kind !== 'builtin' && (tool.kind === 'freeform') !== (call.kind === 'freeform'))
    return [wrongKind(call, tool)];
  if (tool?.kind === 'function') return checkAgainstAny(call, findTools(request.tools, call), options);
  // A function call must be valid JSON even when there is no schema for it.
  return call.kind === 'function' ? checkArguments(call, undefined, options) : [];
}

export function checkCalls(choice: Choice, context: CheckContext): Finding[] {
  let hasStopped = false;
  return forEachCall(choice, (call, position) => {
    // The reply is refused already, and each further call could take as long to reach the limit.
    if (hasStopped) return [uncheckedFinding('an earlier call of this reply reached a limit', call)];
    // Only the last call can be the one that a token limit cut.
    const isCut = position === choice.calls.length - 1 && wasCut(choice, context);
    const findings = withinLimits(
      () => checkCall(call, isCut, context),
      (reason) => [uncheckedFinding(reason, call)],
    );
    hasStopped = findings.some(({ code }) => code === 'unchecked_call');
    return findings;
  });
}

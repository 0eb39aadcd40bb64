import type { Finding } from '../../core/fault.ts';
import type { Call, Choice } from '../../core/reply.ts';
import { findTool } from '../../core/tool.ts';
import { tryWithin } from '../deadline.ts';
import { checkArguments } from './arguments.ts';
import { type CheckContext, forEachCall, uncheckedFinding } from './context.ts';
import { truncated, wasCut } from './truncated.ts';
import { unknownTool, wrongKind } from './unknown-tool.ts';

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
  if (tool?.kind === 'function') return checkArguments(call, tool.schema, options);
  // A function call must be valid JSON even when there is no schema for it.
  return call.kind === 'function' ? checkArguments(call, undefined, options) : [];
}

export function checkCalls(choice: Choice, context: CheckContext): Finding[] {
  let isLate = false;
  return forEachCall(choice, (call, position) => {
    // Once time has run out, one `unchecked_call` already stops the whole reply, so later calls get no finding.
    if (isLate) return [];
    // Only the last call can be the one that a token limit cut.
    const isCut = position === choice.calls.length - 1 && wasCut(choice, context);
    return tryWithin(
      context.deadline,
      () => checkCall(call, isCut, context),
      (reason) => {
        isLate = performance.now() > context.deadline;
        return [uncheckedFinding(reason, call)];
      },
    );
  });
}

// A dispatcher is a tool that calls another one, such as Qwen Code's `tool_call {name, arguments}`.
import type { Finding } from '../../core/fault.ts';
import type { Call } from '../../core/reply.ts';
import { findTool, type Tool } from '../../core/tool.ts';
import { asObject, asString } from '../../util/json/value.ts';
import { readJson } from '../literals/read.ts';
import { withinLimits } from '../work.ts';
import { checkArguments } from './arguments.ts';
import { type Check, forEachCall, uncheckedFinding } from './context.ts';
import { wasCut } from './truncated.ts';

const DISPATCHER_NAME = /^(?:tool_call|(?:call|invoke|execute)_tool)$/;

/** A further argument, such as `server`, would mean that the name is not one of this request's tools. */
export function isDispatcher({ name, schema }: Tool): boolean {
  if (!DISPATCHER_NAME.test(name)) return false;
  const keys = Object.keys(asObject(asObject(schema).properties));
  return keys.length === 2 && keys.includes('name') && keys.includes('arguments');
}

/** The call that a call to a dispatcher stands for. Qwen Code ignores the case of the name, and so does this. */
export function innerCall(call: Call, tools: readonly Tool[]): Call | undefined {
  const outer = DISPATCHER_NAME.test(call.name) ? findTool(tools, call) : undefined;
  const given = outer && isDispatcher(outer) ? readJson(call.arguments) : undefined;
  const name = asString(given?.get('name')?.parse());
  if (name === undefined) return undefined;
  const folded = name.toLowerCase();
  const tool = findTool(tools, { name }) ?? tools.find((each) => each.name.toLowerCase() === folded);
  const inner = given?.get('arguments');
  const text = inner?.kind === 'string' ? (inner.parse() as string) : (inner?.text ?? '{}');
  return { kind: 'function', id: call.id, name: tool?.name ?? name, namespace: tool?.namespace, arguments: text };
}

/** Restates a finding about the inner call as one about the call that the model made. */
export const aboutOuterCall = (outer: Call, { schemaPath: _, ...finding }: Finding): Finding => ({
  ...finding,
  tool: outer.name,
  path: finding.path && `/arguments${finding.path}`,
  message: `in the call to ${finding.tool}, ${finding.message}`,
});

/** Checks the inner call's arguments, if the request declares the schema of its tool. */
export const checkDispatchedCalls: Check = (choice, context) =>
  forEachCall(choice, (call, position) => {
    const { request, options } = context;
    const inner = innerCall(call, request.tools);
    const tool = inner && findTool(request.tools, inner);
    if (!inner || tool?.kind !== 'function') return [];
    if (position === choice.calls.length - 1 && wasCut(choice, context)) return [];
    return withinLimits(
      () => checkArguments(inner, tool.schema, options).map((finding) => aboutOuterCall(call, finding)),
      (reason) => [uncheckedFinding(reason, call)],
    );
  });

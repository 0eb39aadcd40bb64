import { ApiError } from '../core/api-error.ts';
import type { JudgeSettings } from '../core/options.ts';
import type { Call, Reply } from '../core/reply.ts';
import type { ModelRequest } from '../core/request.ts';
import { findTool, fullName, type Tool } from '../core/tool.ts';
import type { Json } from '../util/json/json.ts';
import { isDispatcher } from '../validation/checks/dispatcher.ts';
import type { ValidationContext } from '../validation/judge.ts';
import { applyRules } from '../validation/rules/rules.ts';
import { searchedTools, withInnerCalls } from './dispatched-calls.ts';
import type { RequestContext } from './request-context.ts';
import { lastUserTextBegins } from './whole-history.ts';

export function validationContextFor(context: RequestContext): ValidationContext {
  const { agent, settings } = context;
  let { request } = context;
  // A summary is judged as text alone, so that the calls which it quotes are neither faults nor repaired into calls.
  if (agent?.summaryRequest && lastUserTextBegins(context, agent.summaryRequest))
    request = { ...request, toolChoice: { ...request.toolChoice, mode: 'none' } };
  return validationFor(request, settings);
}

/** Replies are judged against the request with only the tools that the rules leave in it. Workers call this too. */
export function validationFor(request: ModelRequest, settings: JudgeSettings): ValidationContext {
  const rules = applyRules(request, settings);
  if (!rules) return { request, settings };
  return {
    request: { ...request, tools: rules.offered },
    settings,
    rules: request.tools.some(isDispatcher) ? withInnerCalls(rules, request.tools) : rules,
  };
}

/** The body of the first attempt. Throws if no reply to it could be delivered. */
export function firstBody({ protocol, request }: RequestContext, { rules }: ValidationContext): Json {
  if (request.uncheckable) throw request.uncheckable;
  if (!rules?.narrowing) return request.body;
  const { mode, names } = request.toolChoice;
  if (mode === 'required' && !rules.offered.some(({ name }) => names?.includes(name) ?? true)) {
    const message = `tool_choice requires a call to ${names?.join(' or ') ?? 'a tool'}, and callsieve's rules allow none here.`;
    throw new ApiError(400, { message, type: 'invalid_request_error', code: 'denied_tool', param: 'tool_choice' });
  }
  return protocol.narrow(request, rules.narrowing);
}

/** A request's `tools` may not be the whole list, since its history and the upstream's tool search can define more. */
export function withLoadedTools(
  validation: ValidationContext,
  { protocol, request }: Pick<RequestContext, 'protocol' | 'request'>,
  reply: Reply,
): ValidationContext {
  const { tools } = validation.request;
  const needsNoMore = (call: Call) => {
    const tool = findTool(request.tools, call);
    return tool && !isDispatcher(tool);
  };
  if (reply.choices.every(({ calls }) => calls.every(needsNoMore))) return validation;
  const loaded = [
    ...(reply.loadedTools ?? []),
    ...(protocol.toolsInHistory?.(request) ?? []).reverse(),
    ...searchedTools({ protocol, request }),
  ];
  // A call may fit any definition of its name, so those that a later one replaced are left out.
  const keyOf = (tool: Tool) => `${tool.kind} ${fullName(tool)}`;
  const seen = new Set(tools.map(keyOf));
  const added = loaded.filter((tool) => !seen.has(keyOf(tool)) && seen.add(keyOf(tool)));
  return { ...validation, request: { ...validation.request, tools: [...tools, ...added] } };
}

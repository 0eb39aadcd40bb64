// Decides which invalid calls an agent may get in a form that it could run.
import type { Agent } from '../../agents/agent.ts';
import { type Finding, isIgnorable } from '../../core/fault.ts';
import type { RuleSettings } from '../../core/options.ts';
import type { Call } from '../../core/reply.ts';
import { findTool, fullName, type Tool } from '../../core/tool.ts';
import { foldName } from '../../util/text/similarity.ts';
import { innerCall, isDispatcher } from '../../validation/checks/dispatcher.ts';
import type { ValidationContext } from '../../validation/judge.ts';
import { guards } from '../../validation/rules/gates.ts';
import { isLooselyNamedBy } from '../../validation/rules/names.ts';

/** Agents keep the tools of MCP servers out of the request until the model asks for them, but run them all the same. */
const MCP_NAME = /^mcp[_.:-]|__/i;

/** Whether an undeclared name could lead the agent to a tool that it does not check. Some agents ignore case. */
function mayMeanOtherTool(call: Call, tools: readonly Tool[], { ownTools }: Agent): boolean {
  if (MCP_NAME.test(call.name) || (call.namespace ?? 'functions') !== 'functions') return true;
  const folded = foldName(call.name);
  return tools.some(
    (tool) => !ownTools.test(fullName(tool)) && [tool.name, fullName(tool)].some((name) => foldName(name) === folded),
  );
}

/**
 * Whether a rule reads this tool's arguments or its results. An agent takes arguments under other names and types, which
 * such a rule would not see. And a gate could take the agent's error message for a passing result.
 */
const isWatched = (call: Call, { pinnedTools = [], gates = [] }: RuleSettings): boolean =>
  isLooselyNamedBy(pinnedTools.map(fullName), call) ||
  gates.some((gate) => isLooselyNamedBy(gate.require, call) || (gate.sameArguments?.length && guards(gate, call)));

/** Whether the call, which has these faults, may go to the agent as it is. */
export function mayRun(given: Call, faults: Finding[], agent: Agent, validation: ValidationContext): boolean {
  const { request, rules, settings } = validation;
  if (!faults.every(isIgnorable)) return false;
  const call = innerCall(given, request.tools) ?? given;
  const tool = findTool(request.tools, call);
  // An agent knows its tools by old names too, so an undeclared name could reach a tool that a rule is about.
  if (!tool) return !rules && !mayMeanOtherTool(call, request.tools, agent);
  // This is a dispatcher whose inner call could not be read, and the agent may read more leniently.
  if (isDispatcher(tool) || (call !== given && faults.some(({ code }) => code === 'malformed_arguments'))) return false;
  return agent.ownTools.test(fullName(tool)) && !isWatched(call, settings);
}

import type { Finding } from '../../core/fault.ts';
import type { Call } from '../../core/reply.ts';
import type { ModelRequest } from '../../core/request.ts';
import { fullName, isRecommendable, type Tool } from '../../core/tool.ts';
import { nearestFirst } from '../../util/text/similarity.ts';
import { list, show } from '../schema/describe.ts';
import { countSteps } from '../work.ts';
import { aboutCall } from './context.ts';

const SEARCH_TOOL = /^tool_?search$/i;

export function unknownTool(call: Call, { tools, toolChoice }: ModelRequest): Finding {
  countSteps('schemaSteps', tools.length);
  const { mode, names } = toolChoice;
  const callable =
    mode === 'none' ? [] : tools.filter((tool) => isRecommendable(tool) && (names?.includes(tool.name) ?? true));
  const misplaced = callable.find((tool) => tool.namespace && !call.namespace && fullName(tool) === call.name);
  if (misplaced) {
    const advice = `call ${show(misplaced.name)} in the namespace ${show(misplaced.namespace)}`;
    return aboutCall(call, 'unknown_tool', `a namespace is not part of a tool's name; ${advice}`);
  }

  const unknown = call.name === '' ? 'the call has no tool name' : `there is no tool named ${show(fullName(call))}`;
  const say = (advice: string) => aboutCall(call, 'unknown_tool', `${unknown}; ${advice}`);
  if (callable.length === 0) return say('no tools are available, so answer in plain text');

  const twin = callable.find(({ name }) => name === call.name);
  if (twin)
    return say(
      `${show(twin.name)} is declared ${twin.namespace ? `in the namespace ${show(twin.namespace)}` : 'with no namespace'}`,
    );
  const otherwise = mode === 'required' ? '' : '; if none of them fits, answer in plain text';
  const search = callable.find(({ name }) => SEARCH_TOOL.test(name));
  const hidden = search ? `; any other must first be loaded with ${show(search.name)}` : '';
  return say(`the tools are ${list(nearestFirst(callable.map(fullName), fullName(call)))}${hidden}${otherwise}`);
}

/** A client keeps custom tools and functions apart, so it would not find a tool that was called as the wrong kind. */
export function wrongKind(call: Call, { kind }: Tool): Finding {
  const message =
    kind === 'freeform'
      ? 'this is a custom tool that takes free text, and it was called as a function'
      : 'this is a function that takes a JSON object, and it was called as a custom tool';
  return aboutCall(call, 'unknown_tool', message);
}

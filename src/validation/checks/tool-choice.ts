import type { Finding } from '../../core/fault.ts';
import type { Call, Choice } from '../../core/reply.ts';
import type { ModelRequest, ToolChoice } from '../../core/request.ts';
import { isRecommendable } from '../../core/tool.ts';
import { list } from '../schema/describe.ts';
import { aboutCall, type Check, forEachCall } from './context.ts';

const code = 'tool_choice_violated';

const oneOf = (names: readonly string[]) => `${names.length > 1 ? 'one of ' : ''}${list(names)}`;

function missingCall({ serverCalls = [], finish }: Choice, { tools, toolChoice: { names } }: ModelRequest): Finding[] {
  // An upstream reports the calls that it ran itself under other names than the declared ones. Any such call therefore
  // meets the requirement, unless `tool_choice` names only tools that the client runs.
  const isClients = (name: string) => tools.some((tool) => tool.name === name && tool.kind !== 'builtin');
  if (serverCalls.length > 0 && !names?.every(isClients)) return [];
  const choices = names ?? tools.filter(isRecommendable).map(({ name }) => name);
  const cause = finish === 'cut' ? 'was cut off before making one' : 'has none';
  const advice = choices.length > 0 ? `; call ${oneOf(choices)}` : '';
  return [{ code, tool: null, path: null, message: `a tool call is required, and the reply ${cause}${advice}` }];
}

function objection(
  call: Call,
  position: number,
  count: number,
  { mode, names, parallel }: ToolChoice,
): string | undefined {
  if (mode === 'none' || names?.length === 0) return 'no tool may be called in this reply; answer in plain text';
  if (names && !names.includes(call.name)) {
    return `this tool may not be called in this reply; call ${oneOf(names)}${mode === 'auto' ? ', or answer in plain text' : ''}`;
  }
  return parallel || position === 0
    ? undefined
    : `only one call is allowed in a reply, got ${count}; make this one in a later turn`;
}

export const checkToolChoice: Check = (choice, { request }) => {
  const { calls, parserError, stoppedBy } = choice;
  const { toolChoice } = request;
  // After a parser error the model did try to call a tool, and `checkUnparsed` reports that.
  if (calls.length === 0 && toolChoice.mode === 'required' && parserError === undefined && !stoppedBy)
    return missingCall(choice, request);
  return forEachCall(choice, (call, position) => {
    const message = objection(call, position, calls.length, toolChoice);
    return message ? [aboutCall(call, code, message)] : [];
  });
};

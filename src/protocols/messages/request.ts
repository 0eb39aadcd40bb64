import type { Narrowing } from '../../core/request.ts';
import type { Tool } from '../../core/tool.ts';
import { readTools } from '../../core/tool-definition.ts';
import type { Json } from '../../util/json/json.ts';
import { asArray, asNumber, asObject, asString } from '../../util/json/value.ts';
import { type HistoryEntry, readTurn, textIn } from '../common/history.ts';
import { withInstructions, withoutTools } from '../common/narrowing.ts';
import { callsIn } from '../common/parts.ts';
import { withSwitchedOnTools } from '../common/provider-tools.ts';
import { isTrue } from '../common/reading.ts';
import { readToolChoice, toolsIn } from '../common/request-tools.ts';
import type { Unchecked } from '../common/unchecked.ts';
import { asUnchecked, fieldParser } from '../common/unchecked.ts';
import type { WireRequest } from '../protocol.ts';
import { readBlock } from './block.ts';
import { threadRefusal } from './errors.ts';
import type {
  HistoryMessage,
  OutputConfig,
  RequestBody,
  Thread,
  ToolAdditionBlock,
  ToolChoiceParameter,
} from './wire-types.ts';

function entriesOf(message: Json): HistoryEntry[] {
  const entries = (message.peek('content')?.items() ?? []).flatMap((block): HistoryEntry[] => {
    const type = textIn(block, 'type');
    if (type === 'tool_result') {
      const result = () => textIn(block, 'content');
      const hasFailed = () => block.get('is_error')?.parse() === true;
      return [{ answer: () => ({ callId: textIn(block, 'tool_use_id'), result, failed: hasFailed() }) }];
    }
    const calls = () => callsIn([readBlock(asObject(block.parse()), block.get('input')?.text ?? '', [])]);
    return type === 'tool_use' ? [{ calls }] : [];
  });
  // Text in a message that also has tool results was added by the agent, so it does not begin a new turn.
  return entries.length === 0 && textIn(message, 'role') === 'user'
    ? [{ userText: textIn(message, 'content') }]
    : entries;
}

export function readRequest(body: Json): WireRequest {
  const field = fieldParser<RequestBody>(body);
  const tools = toolsIn(body.get('tools'));
  const choice = field('tool_choice');
  const thread = field('thread');
  const isThreaded = Boolean(asUnchecked<Thread>(thread).previous_message_id);
  const request: WireRequest = {
    body,
    model: asString(field('model')) ?? '',
    stream: isTrue(field('stream')),
    tools,
    moreToolsUpstream: isThreaded && tools.length === 0,
    toolChoice: readToolChoice(
      choice,
      tools,
      asUnchecked<ToolChoiceParameter>(choice).disable_parallel_tool_use !== true,
    ),
    maxTokens: asNumber(field('max_tokens')),
    wantsJson: Boolean(asUnchecked<OutputConfig>(field('output_config')).format ?? field('output_format')),
    turn: () => readTurn(body.get('messages'), entriesOf, isThreaded),
  };
  if (thread && (tools.length > 0 || toolsInHistory(request).length > 0)) request.uncheckable = threadRefusal();
  return withSwitchedOnTools(request, toolsInHistory);
}

export function toolsInHistory({ body }: WireRequest): Tool[] {
  const history = body.get('messages');
  if (!history?.bytes.includes('tool_addition')) return [];
  const blocks = asArray(history.parse()).flatMap((message) =>
    asArray(asUnchecked<HistoryMessage>(message).content).map(asUnchecked<ToolAdditionBlock>),
  );
  return readTools(blocks.filter(({ type }) => type === 'tool_addition').map(({ tool }) => asObject(tool).definition));
}

export function narrow(request: WireRequest, { without, instructions }: Narrowing): Json {
  const { body } = request;
  const edits: Unchecked<RequestBody> = withoutTools(request, without);
  if (instructions) edits.system = withInstructions(body.get('system'), instructions);
  return body.with(edits);
}

import type { Narrowing } from '../../core/request.ts';
import type { Tool } from '../../core/tool.ts';
import { readTools } from '../../core/tool-definition.ts';
import type { Json } from '../../util/json/json.ts';
import { asArray, asNumber, asObject, asString } from '../../util/json/value.ts';
import { appended, type Entry, readTurn, textIn } from '../history.ts';
import { withInstructions, withoutTools } from '../narrowing.ts';
import { type PartsWire, writeParts } from '../parts.ts';
import type { Replay, WireRequest } from '../protocol.ts';
import { readToolChoice, toolsIn } from '../tools.ts';
import { textOf } from '../wire.ts';
import { readBlock, writeBlock } from './block.ts';
import { threadRefusal } from './errors.ts';

function entriesOf(message: Json): Entry[] {
  const entries = (message.get('content')?.items() ?? []).flatMap((block): Entry[] => {
    const type = textIn(block, 'type');
    if (type === 'tool_result') {
      const failed = block.get('is_error')?.parse() === true;
      return [{ resultOf: textIn(block, 'tool_use_id'), result: () => textIn(block, 'content'), failed }];
    }
    const call = type === 'tool_use' && readBlock(asObject(block.parse()), block.get('input')?.text ?? '', []).call;
    return call ? [{ call }] : [];
  });
  // Text beside results is the agent's own reminder, not the user's word.
  return entries.length === 0 && textIn(message, 'role') === 'user'
    ? [{ userText: textIn(message, 'content') }]
    : entries;
}

export function readRequest(body: Json): WireRequest {
  const field = (key: string) => body.get(key)?.parse();
  const tools = toolsIn(body.get('tools'));
  const choice = field('tool_choice');
  const thread = field('thread');
  const isThreaded = Boolean(asObject(thread).previous_message_id);
  const request: WireRequest = {
    body,
    model: asString(field('model')) ?? '',
    stream: field('stream') === true,
    tools,
    moreToolsUpstream: isThreaded && tools.length === 0,
    toolChoice: readToolChoice(choice, tools, asObject(choice).disable_parallel_tool_use !== true),
    maxTokens: asNumber(field('max_tokens')),
    wantsJson: Boolean(asObject(field('output_config')).format ?? field('output_format')),
    turn: () => readTurn(body.get('messages'), entriesOf, isThreaded),
  };
  if (thread && (tools.length > 0 || toolsInHistory(request).length > 0)) request.uncheckable = threadRefusal();
  return request;
}

export function toolsInHistory({ body }: WireRequest): Tool[] {
  const history = body.get('messages');
  if (!history?.bytes.includes('tool_addition')) return [];
  const blocks = asArray(history.parse()).flatMap((message) => asArray(asObject(message).content).map(asObject));
  return readTools(blocks.filter(({ type }) => type === 'tool_addition').map(({ tool }) => asObject(tool).definition));
}

export function narrow(request: WireRequest, { without, instructions }: Narrowing): Json {
  const { body } = request;
  const changes = withoutTools(request, without);
  // A server is refused without its toolset.
  if (without.some(({ name }) => name === 'mcp_toolset')) changes.mcp_servers = undefined;
  if (instructions) changes.system = withInstructions(body.get('system'), instructions);
  return body.with(changes);
}

export function retry(body: Json, { reply, choice, feedback }: Replay<PartsWire>): Json {
  // Anthropic refuses a blank text block.
  const content = writeParts(reply.wire.parts, choice, writeBlock).filter(
    ({ type, text }) => type !== 'text' || /\S/.test(textOf(text)),
  );
  const answers = feedback.map((text, index) => {
    const call = choice.calls[index];
    return call ? { type: 'tool_result', tool_use_id: call.id, is_error: true, content: text } : writeBlock.text(text);
  });
  const attempt = [
    { role: 'assistant', content },
    { role: 'user', content: answers },
  ];
  return body.with({ messages: appended(body.get('messages'), attempt) });
}

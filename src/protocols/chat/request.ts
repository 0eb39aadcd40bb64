import type { Narrowing } from '../../core/request.ts';
import type { Json } from '../../util/json/json.ts';
import { asNumber, asObject, asString } from '../../util/json/value.ts';
import { appended, type Entry, readTurn, textIn } from '../history.ts';
import { listWithout, withInstructions, withoutTools } from '../narrowing.ts';
import type { Replay, WireRequest } from '../protocol.ts';
import { readToolChoice, toolsIn } from '../tools.ts';
import { LEGACY_ID, readPieces, writeCalls } from './call.ts';
import { reasoningFields } from './reasoning.ts';
import type { ChatWire } from './reply.ts';

export interface ChatRequest extends WireRequest {
  /** It declares `functions` and no `tools`. */
  isLegacy: boolean;
  /** Its `n` is above 1. */
  wantsSeveral: boolean;
}

function entriesOf(item: Json): Entry[] {
  const role = textIn(item, 'role');
  const text = () => textIn(item, 'content');
  if (role === 'user') return [{ userText: text() }];
  if (role === 'tool') return [{ resultOf: textIn(item, 'tool_call_id'), result: text }];
  if (role === 'function') return [{ resultOf: LEGACY_ID, result: text }];
  return readPieces(asObject(item.parse()), () => item, { changed: false }).map((call) => ({
    call: call.isLegacy ? { ...call, id: LEGACY_ID } : call,
  }));
}

export function readRequest(body: Json): ChatRequest {
  const field = (key: string) => body.get(key)?.parse();
  const declared = toolsIn(body.get('tools'));
  const functions = toolsIn(body.get('functions'));
  const tools = functions.length > 0 ? [...declared, ...functions] : declared;
  const isLegacy = functions.length > 0 && declared.length === 0;
  const parallel = !isLegacy && field('parallel_tool_calls') !== false;
  return {
    body,
    isLegacy,
    wantsSeveral: Number(asNumber(field('n')) ?? asString(field('n'))) > 1,
    model: asString(field('model')) ?? '',
    stream: field('stream') === true,
    tools,
    moreToolsUpstream: false,
    toolChoice: readToolChoice(field('tool_choice') ?? field('function_call'), tools, parallel),
    maxTokens: asNumber(field('max_completion_tokens') ?? field('max_tokens')),
    wantsJson: /^json/.test(asString(asObject(field('response_format')).type) ?? ''),
    turn: () => readTurn(body.get('messages'), entriesOf),
  };
}

/** Many chat templates allow one system message only, and only at the start. */
function instructed(messages: Json[], text: string): unknown[] {
  const [first, ...rest] = messages;
  const role = first?.get('role')?.parse();
  if (!first || (role !== 'system' && role !== 'developer')) return [{ role: 'system', content: text }, ...messages];
  return [first.with({ content: withInstructions(first.get('content'), text) }), ...rest];
}

export function narrow(request: ChatRequest, { without, instructions }: Narrowing): Json {
  const { body } = request;
  const changes = withoutTools(request, without);
  changes.functions = listWithout(body.get('functions'), without);
  if (!changes.functions) changes.function_call = undefined;
  if (instructions) changes.messages = instructed(body.get('messages')?.items() ?? [], instructions);
  return body.with(changes);
}

export function retry(body: Json, { reply, position, choice, feedback }: Replay<ChatWire>): Json {
  const { message = {}, isLegacy = false } = reply.wire.choices[position] ?? {};
  const attempt = {
    role: 'assistant',
    // Some servers refuse an empty string beside calls.
    content: choice.text || null,
    ...reasoningFields(message),
    ...writeCalls(choice.calls, isLegacy),
  };
  const answers = feedback.map((content, index) => {
    const call = choice.calls[index];
    if (!call) return { role: 'user', content };
    return isLegacy ? { role: 'function', name: call.name, content } : { role: 'tool', tool_call_id: call.id, content };
  });
  return body.with({ messages: appended(body.get('messages'), [attempt, ...answers]) });
}

import type { Call } from '../../core/reply.ts';
import type { Narrowing } from '../../core/request.ts';
import type { Json } from '../../util/json/json.ts';
import { asNumber, asString } from '../../util/json/value.ts';
import { Deviations } from '../common/deviations.ts';
import { entriesForCalls, type HistoryEntry, readTurn, textIn } from '../common/history.ts';
import { listWithout, withoutTools, withSystemText } from '../common/narrowing.ts';
import { withSwitchedOnTools } from '../common/provider-tools.ts';
import { isTrue } from '../common/reading.ts';
import { readToolChoice, toolsIn } from '../common/request-tools.ts';
import type { Unchecked } from '../common/unchecked.ts';
import { asUnchecked, fieldParser } from '../common/unchecked.ts';
import type { WireRequest } from '../protocol.ts';
import { LEGACY_ID, readPieces } from './call.ts';
import type { AssistantMessage, RequestBody, ResponseFormat } from './wire-types.ts';

export interface ChatRequest extends WireRequest {
  /** The request declares the older `functions`, and no `tools`. */
  isLegacy: boolean;
  /** The request's `n` is above 1. */
  wantsSeveralChoices: boolean;
}

function callsOfMessage(message: Json): Call[] {
  const field = fieldParser<AssistantMessage>(message);
  const calls = { tool_calls: field('tool_calls'), function_call: field('function_call') };
  return readPieces(calls, () => message, new Deviations()).map((call) =>
    call.isLegacy ? { ...call, id: LEGACY_ID } : call,
  );
}

function entriesOf(message: Json): HistoryEntry[] {
  const role = textIn(message, 'role');
  const result = () => textIn(message, 'content');
  if (role === 'user') return [{ userText: result() }];
  if (role === 'tool') return [{ answer: () => ({ callId: textIn(message, 'tool_call_id'), result }) }];
  if (role === 'function') return [{ answer: () => ({ callId: LEGACY_ID, result }) }];
  const calls = () => callsOfMessage(message);
  return message.peek('tool_calls')?.hasItems ? [{ calls }] : entriesForCalls(calls());
}

export function readRequest(body: Json): ChatRequest {
  const field = fieldParser<RequestBody>(body);
  const declared = toolsIn(body.get('tools'));
  const functions = toolsIn(body.get('functions'));
  const tools = functions.length > 0 ? [...declared, ...functions] : declared;
  const isLegacy = functions.length > 0 && declared.length === 0;
  const parallel = !isLegacy && field('parallel_tool_calls') !== false;
  return withSwitchedOnTools({
    body,
    isLegacy,
    wantsSeveralChoices: Number(asNumber(field('n')) ?? asString(field('n'))) > 1,
    model: asString(field('model')) ?? '',
    stream: isTrue(field('stream')),
    tools,
    moreToolsUpstream: false,
    toolChoice: readToolChoice(field('tool_choice') ?? field('function_call'), tools, parallel),
    maxTokens: asNumber(field('max_completion_tokens') ?? field('max_tokens')),
    wantsJson: /^json/.test(asString(asUnchecked<ResponseFormat>(field('response_format')).type) ?? ''),
    turn: () => readTurn(body.get('messages'), entriesOf),
  });
}

export function narrow(request: ChatRequest, { without, instructions }: Narrowing): Json {
  const { body } = request;
  const edits: Unchecked<RequestBody> = withoutTools(request, without);
  edits.functions = listWithout(body.get('functions'), without);
  if (!edits.functions) edits.function_call = undefined;
  if (instructions) edits.messages = withSystemText(body.get('messages')?.items() ?? [], instructions);
  return body.with(edits);
}

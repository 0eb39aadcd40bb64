import { apiError } from '../../core/api-error.ts';
import type { Narrowing, Turn } from '../../core/request.ts';
import type { Tool } from '../../core/tool.ts';
import type { Json } from '../../util/json/json.ts';
import { asArray, asNumber, asObject, asString } from '../../util/json/value.ts';
import { Deviations } from '../common/deviations.ts';
import { entriesForCalls, type HistoryEntry, readTurn, textIn } from '../common/history.ts';
import { withInstructions, withoutTools } from '../common/narrowing.ts';
import { callsIn } from '../common/parts.ts';
import { withSwitchedOnTools } from '../common/provider-tools.ts';
import { isTrue } from '../common/reading.ts';
import { readToolChoice } from '../common/request-tools.ts';
import type { Unchecked } from '../common/unchecked.ts';
import { fieldParser } from '../common/unchecked.ts';
import type { WireRequest } from '../protocol.ts';
import { declaredTools, inputWithout, toolsInHistory } from './definitions.ts';
import { readItem } from './item.ts';
import type { RequestBody } from './wire-types.ts';

export interface ResponsesRequest extends WireRequest {
  /** The upstream is asked to keep the response, which is the default. */
  stored: boolean;
  /** The upstream adds every finished attempt to a `conversation`. */
  inConversation: boolean;
  /** The request asks for reasoning in encrypted form, which the client will send back on its next turn. */
  encryptsReasoning: boolean;
}

function entriesOf(span: Json, tools: readonly Tool[]): HistoryEntry[] {
  if (textIn(span, 'role') === 'user') return [{ userText: textIn(span, 'content') }];
  const type = textIn(span, 'type');
  if (type.endsWith('_output'))
    return [{ answer: () => ({ callId: textIn(span, 'call_id'), result: () => textIn(span, 'output') }) }];
  if (!type.endsWith('_call')) return [];
  const calls = () => callsIn([readItem(asObject(span.parse()), () => span, tools, new Deviations())]);
  // An item of any other type may be a call that the server ran itself.
  return type === 'function_call' ? [{ calls }] : entriesForCalls(calls());
}

function turnOf(input: Json | undefined, tools: readonly Tool[], isStoredUpstream: boolean): Turn {
  if (input?.kind === 'string') return { userText: input.parse() as string, rounds: [], partial: false };
  return readTurn(input, (item) => entriesOf(item, tools), isStoredUpstream);
}

export function readRequest(body: Json): ResponsesRequest {
  const field = fieldParser<RequestBody>(body);
  const tools = declaredTools(body);
  const hasStoredPrompt = Boolean(field('prompt'));
  const inConversation = Boolean(field('conversation'));
  const continues = inConversation || Boolean(field('previous_response_id'));
  const request: ResponsesRequest = {
    body,
    stored: field('store') !== false,
    inConversation,
    encryptsReasoning: asArray(field('include')).includes('reasoning.encrypted_content'),
    model: asString(field('model')) ?? '',
    stream: isTrue(field('stream')),
    tools,
    moreToolsUpstream: hasStoredPrompt || (continues && tools.some(({ name }) => name === 'tool_search')),
    toolChoice: readToolChoice(field('tool_choice'), tools, field('parallel_tool_calls') !== false),
    maxTokens: asNumber(field('max_output_tokens')),
    wantsJson: /^json/.test(asString(asObject(asObject(field('text')).format).type) ?? ''),
    turn: () => turnOf(body.get('input'), tools, continues),
  };
  if (field('background') === true && (tools.length > 0 || hasStoredPrompt || toolsInHistory(request).length > 0)) {
    request.uncheckable = apiError(
      'invalid_request',
      'The calls of a background response cannot be checked. Send the request without `background`.',
    );
  }
  return withSwitchedOnTools(request, toolsInHistory);
}

export function narrow(request: WireRequest, { without, instructions }: Narrowing): Json {
  const { body } = request;
  const edits: Unchecked<RequestBody> = withoutTools(request, without);
  if (without.length > 0) edits.input = inputWithout(body.get('input'), without);
  if (instructions) edits.instructions = withInstructions(body.get('instructions'), instructions);
  return body.with(edits);
}

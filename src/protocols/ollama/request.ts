import type { Call } from '../../core/reply.ts';
import type { Narrowing, Turn } from '../../core/request.ts';
import type { Json } from '../../util/json/json.ts';
import { asNumber, asString } from '../../util/json/value.ts';
import { Deviations } from '../common/deviations.ts';
import { entriesForCalls, type HistoryEntry, readTurn, textIn } from '../common/history.ts';
import { withoutTools, withSystemText } from '../common/narrowing.ts';
import { toolsIn } from '../common/request-tools.ts';
import { asUnchecked, fieldParser, type Unchecked } from '../common/unchecked.ts';
import type { WireRequest } from '../protocol.ts';
import { readCalls } from './call.ts';
import type { Message, Options, RequestBody } from './wire-types.ts';

/** Clients name the call that a result answers by its id, by its tool, or only by the order of the results. */
function takeAnsweredCall(unanswered: Call[], result: Json): Call | undefined {
  const id = textIn(result, 'tool_call_id');
  const name = textIn(result, 'tool_name') || textIn(result, 'name');
  let position = id ? unanswered.findIndex((call) => call.id === id) : -1;
  if (position < 0) position = unanswered.findIndex((call) => !name || call.name === name);
  return position < 0 ? undefined : unanswered.splice(position, 1)[0];
}

/** `readTurn` pairs results with calls by id alone, so each call is first given an id that its result repeats. */
function turnOf(history: Json | undefined): Turn {
  const messages = history?.items() ?? [];
  const start = messages.findLastIndex((message) => textIn(message, 'role') === 'user');
  const entries = new Map<Json, HistoryEntry[]>();
  const ids = new Map<Call, string>();
  let unanswered: Call[] = [];
  let isAnswering = false;
  for (const message of messages.slice(start + 1)) {
    if (textIn(message, 'role') === 'tool') {
      const call = takeAnsweredCall(unanswered, message);
      const answer = { callId: (call && ids.get(call)) ?? '', result: () => textIn(message, 'content') };
      entries.set(message, [{ answer: () => answer }]);
      isAnswering = true;
      continue;
    }
    const calls = readCalls(asUnchecked<Message>(message.parse()), () => message, new Deviations());
    if (isAnswering && calls.length > 0) [unanswered, isAnswering] = [[], false];
    const numbered = calls.map((call) => {
      const id = `${ids.size}`;
      ids.set(call, id);
      unanswered.push(call);
      return { ...call, id };
    });
    entries.set(message, entriesForCalls(numbered));
  }
  return readTurn(history, (message) => entries.get(message) ?? [{ userText: textIn(message, 'content') }]);
}

export function readRequest(body: Json): WireRequest {
  const field = fieldParser<RequestBody>(body);
  // A negative `num_predict` means that there is no limit.
  const limit = asNumber(asUnchecked<Options>(field('options')).num_predict) ?? 0;
  return {
    body,
    model: asString(field('model')) ?? '',
    stream: field('stream') !== false,
    tools: toolsIn(body.get('tools')),
    moreToolsUpstream: false,
    // Ollama has no `tool_choice`, and ignores one that a client sends.
    toolChoice: { mode: 'auto', parallel: true },
    maxTokens: limit > 0 ? limit : undefined,
    wantsJson: Boolean(field('format')),
    turn: () => turnOf(body.get('messages')),
  };
}

/** Adds text to the system message. A request without messages only loads the model, so it stays without. */
export function narrow(request: WireRequest, { without, instructions }: Narrowing): Json {
  const { body } = request;
  const edits: Unchecked<RequestBody> = withoutTools(request, without);
  const messages = body.get('messages')?.items() ?? [];
  if (instructions && messages.length > 0) edits.messages = withSystemText(messages, instructions);
  return body.with(edits);
}

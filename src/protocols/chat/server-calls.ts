// Chat Completions has no place for the tools that a server ran by itself, so each server has its own.
import type { Tool } from '../../core/tool.ts';
import { asArray, asNumber, asObject } from '../../util/json/value.ts';
import type { Deviations } from '../common/deviations.ts';
import { contentText, type Span, spansIn, textOf } from '../common/reading.ts';
import { asUnchecked, type Unchecked } from '../common/unchecked.ts';
import { type CallPiece, readPieces } from './call.ts';
import type { AssistantMessage, ServerMessage } from './wire-types.ts';

/** Groq lists them in the message. */
export const executedTools = (message: Unchecked<AssistantMessage>): string[] =>
  asArray(message.executed_tools).map((tool) => textOf(asObject(tool).type));

/** OpenRouter only counts them. Whatever is not a web search may have been any of its tools in the request. */
export function countedTools(usage: unknown, declared: readonly Tool[]): string[] {
  const { web_search_requests: searches, ...others } = asObject(asObject(usage).server_tool_use_details);
  const searchCount = asNumber(searches) ?? 0;
  if (Object.values(others).every((count) => (asNumber(count) ?? 0) <= searchCount))
    return searchCount > 0 ? ['web_search'] : [];
  const builtins = declared.filter(({ kind }) => kind === 'builtin').map(({ name }) => name);
  return builtins.length > 0 ? builtins : ['server_tool'];
}

export const isToolResult = (message: Unchecked<ServerMessage>): boolean =>
  message.role === 'tool' || Boolean(message.tool_call_id);

/** Mistral shows them as calls that the reply itself answers. A call to one of the client's tools is never one. */
export const isServerCall = (
  call: CallPiece,
  answeredIds: Set<unknown> | undefined,
  declared: readonly Tool[],
): boolean =>
  answeredIds?.has(call.id) === true &&
  declared.some(({ kind }) => kind === 'builtin') &&
  !declared.some(({ kind, name }) => kind !== 'builtin' && name === call.name);

/** Reads the list that Mistral gives in place of one message, as one message. `span` finds the list's original text. */
export function joinMessages(list: unknown[], span: Span, deviations: Deviations) {
  const messages = list.map(asUnchecked<ServerMessage>);
  const spanOf = spansIn(span);
  return {
    text: messages.map((message) => (isToolResult(message) ? '' : contentText(message.content))).join(''),
    pieces: messages.flatMap((message, index) => readPieces(message, () => spanOf(index), deviations)),
    answeredIds: new Set(messages.filter(isToolResult).map((message) => message.tool_call_id)),
  };
}

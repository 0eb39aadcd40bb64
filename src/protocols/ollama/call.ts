import type { Call } from '../../core/reply.ts';
import { Json } from '../../util/json/json.ts';
import { isObject } from '../../util/json/value.ts';
import type { Deviations } from '../common/deviations.ts';
import { type Span, spansIn, textOf } from '../common/reading.ts';
import { asUnchecked, type Unchecked } from '../common/unchecked.ts';
import type { CalledFunction, Message, ToolCall } from './wire-types.ts';

function argumentText(value: unknown, span: Span, deviations: Deviations): string {
  if (!isObject(value)) deviations.note('arguments are not an object');
  // Servers that imitate Ollama may send the arguments as text, the way OpenAI does.
  if (typeof value === 'string') return value;
  return value == null ? '' : (span()?.text ?? '');
}

function readCall(entry: unknown, span: Span, deviations: Deviations): Call {
  const { id, function: called, ...opaque } = asUnchecked<ToolCall>(entry);
  const { name, arguments: value } = asUnchecked<CalledFunction>(called);
  const text = argumentText(value, () => span()?.at('/function/arguments'), deviations);
  return { kind: 'function', id: textOf(id), name: textOf(name), arguments: text, opaque };
}

/** Reads a message's calls. `span` finds the original text of the message. */
export function readCalls({ tool_calls: list }: Unchecked<Message>, span: Span, deviations: Deviations): Call[] {
  if (!list) return [];
  const listSpan = () => span()?.get('tool_calls');
  if (!Array.isArray(list)) {
    deviations.note('tool_calls is not a list');
    return [readCall(list, listSpan, deviations)];
  }
  const spanOf = spansIn(listSpan);
  return list.map((entry, index) => readCall(entry, () => spanOf(index), deviations));
}

/** Arguments that are not JSON can only be written as text. They reach a client only if the settings let faults pass. */
export const writeCall = ({ id, name, arguments: text, opaque }: Call, index: number): ToolCall => ({
  id,
  ...opaque,
  function: { index, name, arguments: Json.tryRead(text) ?? text },
});

export const writeCalls = (calls: Call[]): ToolCall[] | undefined =>
  calls.length > 0 ? calls.map(writeCall) : undefined;

// Corrects how a server presents calls, such as their ids and the finish reason. What the model wrote is never changed.
import { type Call, type Choice, newCallId } from '../../core/reply.ts';
import type { ModelRequest } from '../../core/request.ts';
import type { Deviations } from './deviations.ts';
import type { Span } from './reading.ts';

/** Returns arguments as text. If the server sent a JSON value in place of a string, `span` finds its exact text. */
export function argumentText(value: unknown, span: Span, deviations: Deviations): string {
  if (typeof value === 'string') return value;
  if (value == null) return '';
  deviations.note('arguments are a JSON value and not text');
  return span()?.text ?? '';
}

const isBlank = (text: string) => !/\S/.test(text);

const isEmptyCall = (call: Call) => call.name === '' && (isBlank(call.arguments) || call.arguments === '{}');

/**
 * Drops calls that have no name and no arguments. Each other call gets a unique id, and `{}` if its arguments are
 * blank.
 */
export function normaliseCalls(calls: Call[], deviations: Deviations): Call[] {
  const ids = new Set<string>();
  const kept = calls.filter((call) => !isEmptyCall(call));
  if (kept.length < calls.length) deviations.note('a call has neither a name nor arguments');
  return kept.map((call) => {
    const id = call.id === '' || ids.has(call.id) ? newCallId() : call.id;
    const text = call.kind === 'function' && isBlank(call.arguments) ? '{}' : call.arguments;
    ids.add(id);
    if (id === call.id && text === call.arguments) return call;
    deviations.note('a call has no id of its own, or blank arguments');
    return { ...call, id, arguments: text };
  });
}

/**
 * Turns `stop` into `calls` if the reply has calls, because agents run calls only when the finish reason says so. A
 * forced call is left alone, since OpenAI itself ends one with `stop`.
 */
export function normaliseFinish(
  finish: Choice['finish'],
  calls: Call[],
  request: ModelRequest,
  deviations: Deviations,
): Choice['finish'] {
  if (finish !== 'stop' || calls.length === 0 || request.toolChoice.mode === 'required') return finish;
  deviations.note('a reply with calls has the finish reason of one without');
  return 'calls';
}

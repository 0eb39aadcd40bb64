// Normalising calls: their envelope is mended, their content never.
import { type Call, type Choice, newCallId } from '../core/reply.ts';
import type { ModelRequest } from '../core/request.ts';
import type { Span } from './wire.ts';

/** Notes that the bytes that came differ from what was read from them. */
export interface Changes {
  changed: boolean;
}

/** Arguments that should be text. Where a server sent a JSON value, `span` finds its exact text. */
export function argumentText(value: unknown, span: Span, changes: Changes): string {
  if (typeof value === 'string') return value;
  if (value == null) return '';
  changes.changed = true;
  return span()?.text ?? '';
}

const isBlank = (text: string) => !/\S/.test(text);

const isPhantom = (call: Call) => call.name === '' && (isBlank(call.arguments) || call.arguments === '{}');

/** Drops nameless empty calls, and gives each of the others its own id and some arguments. */
export function normaliseCalls(calls: Call[], changes: Changes): Call[] {
  const ids = new Set<string>();
  const real = calls.filter((call) => !isPhantom(call));
  if (real.length < calls.length) changes.changed = true;
  return real.map((call) => {
    const id = call.id === '' || ids.has(call.id) ? newCallId() : call.id;
    const text = call.kind === 'function' && isBlank(call.arguments) ? '{}' : call.arguments;
    ids.add(id);
    if (id === call.id && text === call.arguments) return call;
    changes.changed = true;
    return { ...call, id, arguments: text };
  });
}

/** Agents go by the finish reason, so `stop` beside calls becomes `calls`. OpenAI itself ends a forced call with `stop`. */
export function normaliseFinish(
  finish: Choice['finish'],
  calls: Call[],
  request: ModelRequest,
  changes: Changes,
): Choice['finish'] {
  if (finish !== 'stop' || calls.length === 0 || request.toolChoice.mode === 'required') return finish;
  changes.changed = true;
  return 'calls';
}

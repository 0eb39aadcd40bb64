// Reads a response as a client would, and validates its calls. It shares no code or library with the proxy.
import type { Loose } from '../support/wire/dialect.ts';
import type { Plan } from './plan.ts';

export interface Call {
  name: string;
  arguments: string;
}

export interface Reading {
  text: string;
  calls: Call[];
  /** Calls as the closing events of a Responses stream repeat them, which some clients read instead. */
  repeated: Call[];
  error?: Loose;
}

export function parsed(text: string): Loose {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function extend({ calls }: Reading, index: number, name = '', text = ''): void {
  const before = calls[index] ?? { name: '', arguments: '' };
  calls[index] = { name: before.name + name, arguments: before.arguments + text };
}

const isCall = (item: Loose) => item?.type === 'function_call';

/** Each takes one event, or a whole body. */
const READERS: Record<Plan['protocol'], (value: Loose, reading: Reading) => void> = {
  chat({ choices: [choice] = [] }, reading) {
    const { content, tool_calls: calls } = choice?.delta ?? choice?.message ?? {};
    reading.text += content ?? '';
    for (const [position, { index = position, function: call }] of (calls ?? []).entries())
      extend(reading, index, call?.name, call?.arguments);
  },
  responses({ type, output = [], item, delta, output_index: index, response }, reading) {
    reading.calls.push(...output.filter(isCall));
    for (const { content = [] } of output) reading.text += content.map(({ text }: Loose) => text).join('');
    if (type === 'response.output_text.delta') reading.text += delta;
    else if (type === 'response.function_call_arguments.delta') extend(reading, index, '', delta);
    else if (type === 'response.output_item.added' && isCall(item)) extend(reading, index, item.name, item.arguments);
    else reading.repeated.push(...[item, ...(response?.output ?? [])].filter(isCall));
  },
  messages({ content = [], content_block: block, delta, index }, reading) {
    for (const { type, text = '', name, input } of content) {
      reading.text += text;
      if (type === 'tool_use') reading.calls.push({ name, arguments: JSON.stringify(input) });
    }
    reading.text += block?.text ?? delta?.text ?? '';
    if (block?.type === 'tool_use' || delta?.type === 'input_json_delta')
      extend(reading, index, block?.name, delta?.partial_json);
  },
  ollama({ message }, reading) {
    reading.text += message?.content ?? '';
    for (const { function: call } of message?.tool_calls ?? [])
      reading.calls.push({ name: call.name, arguments: JSON.stringify(call.arguments) });
  },
};

function eventsIn(body: string, protocol: Plan['protocol']): string[] {
  if (protocol === 'ollama') return body.split('\n');
  return body.startsWith('{') ? [body] : [...body.matchAll(/^data: (.*)$/gm)].map(([, data = '']) => data);
}

export function read(body: string, protocol: Plan['protocol']): Reading {
  const reading: Reading = { text: '', calls: [], repeated: [] };
  for (const value of eventsIn(body, protocol).map(parsed).filter(Boolean)) {
    // Ollama's error is a string, with the other fields beside it.
    reading.error ??= typeof value.error === 'string' ? value : (value.error ?? value.response?.error ?? undefined);
    READERS[protocol](value, reading);
  }
  return { ...reading, calls: reading.calls.filter(Boolean) };
}

/** The plan's schema, written out by hand. */
export function isValid(call: Call, plan: Plan): boolean {
  const { tenant, order, boxes, ...others } = parsed(call.arguments) ?? {};
  return (
    call.name === 'ship' &&
    tenant === plan.tenant &&
    typeof order === 'string' &&
    Number.isInteger(boxes) &&
    boxes >= 1 &&
    Object.keys(others).length === 0
  );
}

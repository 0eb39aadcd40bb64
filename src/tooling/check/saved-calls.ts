// Finds the tool calls in saved files. Anything in a protocol's wire format is parsed by that protocol's reader.

import { ApiError } from '../../core/api-error.ts';
import { partsOfEntry } from '../../core/file-tool-shapes.ts';
import type { Call } from '../../core/reply.ts';
import type { Tool } from '../../core/tool.ts';
import { chat } from '../../protocols/chat/chat.ts';
import { messages } from '../../protocols/messages/messages.ts';
import type { Protocol } from '../../protocols/protocol.ts';
import { responses } from '../../protocols/responses/responses.ts';
import { errorAt, type FileRecord } from '../../util/files/record.ts';
import { Json } from '../../util/json/json.ts';
import { asArray, asString } from '../../util/json/value.ts';

interface SavedCall {
  /** Undefined if the log shortened or omitted the arguments, because validating them would give a false result. */
  call: Call | undefined;
  /** It is the last call of a reply that hit the token limit. */
  isCut: boolean;
  /** The JSON Pointer of the call, or of the reply or message that holds it. */
  pointer: string;
  /** The definitions that were saved with it. */
  tools?: readonly Tool[];
}

/** Where data sets, logs, requests and batch results keep calls, messages or replies. */
const CONTAINER_KEYS = [
  'calls',
  'messages',
  'input',
  'message',
  'response',
  'body',
  'output',
  'candidates',
  'contents',
];
/** Where a part of Gemini's content, or a block of Bedrock's, keeps its call. */
const CALL_KEYS = ['functionCall', 'toolUse'];
/** Where OpenAI, Anthropic, Gemini and Llama put a call's arguments. */
const ARGUMENT_KEYS = ['arguments', 'input', 'args', 'parameters'];
const SHORTENED_BY_LOG = /… \(\d+ characters\)$/;
const NO_REQUEST = Json.of({});

const textAt = (part: Json, key: string) => asString(part.get(key)?.parse());

/** Recognises a protocol's reply, message or call, and wraps it as a whole reply for that protocol's reader. */
function asReply(part: Json): [Protocol, unknown] | undefined {
  const type = textAt(part, 'type');
  const is = (key: string, kind: string) => part.get(key)?.kind === kind;
  const inChat = (message: unknown): [Protocol, unknown] => [chat, { choices: [{ message }] }];
  if (is('choices', 'array')) return [chat, part];
  if (is('tool_calls', 'array') || is('function_call', 'object')) return inChat(part);
  if (is('function', 'object') || is('custom', 'object')) return inChat({ tool_calls: [part] });
  if (is('output', 'array') && !type?.endsWith('_output')) return [responses, part];
  if (type === 'function_call' || type === 'custom_tool_call') return [responses, { output: [part] }];
  if (is('content', 'array')) return [messages, part];
  return type === 'tool_use' ? [messages, { content: [part] }] : undefined;
}

/** Whether this has no call to check, as a tool's result has none. Nor has a call that the provider ran by itself. */
function holdsNoCall(part: Json, name: string | undefined): boolean {
  const type = textAt(part, 'type');
  if (['role', 'level', 'parts', 'finishReason'].some((key) => part.get(key))) return true;
  return type !== undefined && (name === undefined || /^(mcp|server)_|_output$/.test(type));
}

function toolsSavedIn(part: Json): Tool[] | undefined {
  const list = part.get('tools') ?? part.get('functions') ?? part.get('toolConfig')?.get('tools');
  return (
    list &&
    asArray(list.parse())
      .flatMap(partsOfEntry)
      .flatMap(({ tools }) => tools.map(({ tool }) => tool))
  );
}

/** The calls in a part, message or candidate of Gemini's or Bedrock's, each with its pointer. */
function wrappedCalls(part: Json, pointer: string, isPart = false): [Json, string][] {
  if (part.kind === 'array') return part.items().flatMap((item, at) => wrappedCalls(item, `${pointer}/${at}`, true));
  // Gemini's Python SDK writes `function_call`, which outside a part is that of Chat Completions.
  const key = [...CALL_KEYS, ...(isPart ? ['function_call'] : [])].find((each) => part.get(each)?.kind === 'object');
  if (key) return [[part.get(key) as Json, `${pointer}/${key}`]];
  const inner = isPart ? undefined : ['parts', 'content'].find((each) => part.get(each));
  return inner ? wrappedCalls(part.get(inner) as Json, `${pointer}/${inner}`) : [];
}

/** The calls in a record, in order. An unknown shape is an error, because skipping it would report success. */
export function savedCallsIn(record: FileRecord): SavedCall[] {
  const isLogLine = record.json().get('level') !== undefined;

  function inReply([protocol, reply]: [Protocol, unknown], pointer: string, tools?: Tool[]): SavedCall[] {
    try {
      const { choices } = protocol.readReply(Json.of(reply).bytes, protocol.readRequest(NO_REQUEST));
      return choices.flatMap(({ calls, finish }) =>
        calls.map((call) => ({ call, isCut: finish === 'cut' && call === calls.at(-1), pointer, tools })),
      );
    } catch (error) {
      throw error instanceof ApiError ? errorAt(record, pointer, error.message) : error;
    }
  }

  function bareCall(part: Json, name: string, pointer: string): Call | undefined {
    const given = ARGUMENT_KEYS.map((key) => part.get(key)).find(Boolean);
    const misplaced = !given && part.members().find(({ value }) => value.kind === 'object');
    if (misplaced)
      throw errorAt(record, pointer, `expected the call's arguments under "arguments", not "${misplaced.key}"`);
    const text = !given || given.kind === 'null' ? '' : (asString(given.parse()) ?? given.text);
    if (isLogLine && (!given || SHORTENED_BY_LOG.test(text))) return undefined;
    return { kind: 'function', id: '', name, namespace: textAt(part, 'namespace'), arguments: text };
  }

  function search(part: Json, pointer: string, outerTools?: Tool[]): SavedCall[] {
    if (part.kind === 'array') return part.items().flatMap((item, at) => search(item, `${pointer}/${at}`, outerTools));
    const tools = toolsSavedIn(part) ?? outerTools;
    const wrapped = wrappedCalls(part, pointer);
    if (wrapped.length > 0)
      return wrapped.map(([call, at]) => {
        const name = textAt(call, 'name');
        if (name === undefined) throw errorAt(record, at, 'the call has no "name"');
        return { call: bareCall(call, name, at), isCut: false, pointer: at, tools };
      });
    const reply = asReply(part);
    if (reply) return inReply(reply, pointer, tools);

    const name = textAt(part, 'name');
    // Beside a name, `input` holds arguments. `output` holds a tool's result, unless it has Bedrock's `message`.
    const isPayload = (key: string) =>
      (key === 'input' && name) || (key === 'output' && !part.get(key)?.get('message'));
    const containers = CONTAINER_KEYS.filter(
      (key) => /^(array|object)$/.test(part.get(key)?.kind ?? '') && !isPayload(key),
    );
    if (containers.length > 0) {
      const calls = containers.flatMap((key) => search(part.get(key) as Json, `${pointer}/${key}`, tools));
      const isCut = textAt(part, 'stopReason') === 'max_tokens';
      return calls.map((each) => (isCut && each === calls.at(-1) ? { ...each, isCut } : each));
    }
    if (holdsNoCall(part, name)) return [];
    if (name === undefined)
      throw errorAt(record, pointer, 'expected a call, such as {"name": ..., "arguments": ...}, a message or a reply');
    return [{ call: bareCall(part, name, pointer), isCut: false, pointer, tools }];
  }

  return search(record.json(), '');
}

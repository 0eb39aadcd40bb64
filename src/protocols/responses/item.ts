import { type Call, newCallId } from '../../core/reply.ts';
import { findTool, type Tool } from '../../core/tool.ts';
import { writeJson } from '../../util/json/json.ts';
import { asObject, asString, type Fields } from '../../util/json/value.ts';
import { argumentText, type Changes } from '../calls.ts';
import type { Part, PartWriters } from '../parts.ts';
import { contentText, type Span, textOf } from '../wire.ts';

/** Built-in tools that the client runs. Two of them may also be run by the server. */
function isClientRun({ type, execution, environment }: Fields): boolean {
  if (type === 'tool_search_call') return execution === 'client';
  if (type === 'shell_call') return !asString(asObject(environment).type)?.startsWith('container');
  return type === 'computer_call' || type === 'local_shell_call' || type === 'apply_patch_call';
}

export function itemKind(item: Fields): Part['kind'] {
  if (item.type === 'message') return 'text';
  if (item.type === 'reasoning') return 'reasoning';
  return item.type === 'function_call' || item.type === 'custom_tool_call' || isClientRun(item) ? 'call' : 'other';
}

/** The field that holds a call's arguments. */
export const argumentsKey = ({ type }: Fields): string => (type === 'custom_tool_call' ? 'input' : 'arguments');

const FUNCTION_EVENTS = {
  delta: 'response.function_call_arguments.delta',
  done: 'response.function_call_arguments.done',
};
const CUSTOM_EVENTS = { delta: 'response.custom_tool_call_input.delta', done: 'response.custom_tool_call_input.done' };
const ARGUMENTS_EVENTS = new Set<unknown>([FUNCTION_EVENTS, CUSTOM_EVENTS].flatMap(Object.values));

/** The type of the events that stream a call's arguments. */
export const argumentsEvent = ({ type }: Fields, step: 'delta' | 'done'): string =>
  (type === 'custom_tool_call' ? CUSTOM_EVENTS : FUNCTION_EVENTS)[step];

export const isAboutArguments = ({ type }: Fields): boolean => ARGUMENTS_EVENTS.has(type);

/** Codex declares its plain tools in the namespace `functions`, which calls leave out. */
function impliedNamespace(name: string, tools: readonly Tool[]): string | undefined {
  return (findTool(tools, { name }) ?? findTool(tools, { name, namespace: 'functions' }))?.namespace;
}

/** The name under which a built-in tool's item is declared: `computer_call` comes from `computer` or `computer_use_preview`. */
export function builtinName({ type }: Fields, tools: readonly Tool[]): string {
  const stem = textOf(type).replace(/_call$/, '');
  return tools.find(({ kind, name }) => kind === 'builtin' && name.startsWith(stem))?.name ?? stem;
}

function readCall(item: Fields, span: Span, tools: readonly Tool[], changes: Changes): Call {
  const id = textOf(item.call_id);
  if (isClientRun(item)) {
    return {
      kind: 'builtin',
      id,
      name: builtinName(item, tools),
      arguments: writeJson(item.action ?? item.operation ?? item.actions ?? item.arguments ?? {}),
      opaque: item,
    };
  }
  const key = argumentsKey(item);
  const { type, call_id: _id, name: called, namespace, [key]: given, ...opaque } = item;
  const name = textOf(called);
  if (namespace && typeof namespace !== 'string') changes.changed = true;
  return {
    kind: type === 'function_call' ? 'function' : 'freeform',
    id,
    name,
    namespace: asString(namespace) || impliedNamespace(name, tools),
    arguments: argumentText(given, () => span()?.get(key), changes),
    opaque,
  };
}

/** An item that is no call. */
export function readOther(item: Fields): Part {
  const kind = itemKind(item);
  return { kind, fields: item, text: kind === 'other' ? '' : contentText(item.content) || contentText(item.summary) };
}

export function readItem(item: Fields, span: Span, tools: readonly Tool[], changes: Changes): Part {
  // The definitions that a search loaded may hold numbers which the plain parse has rounded.
  if (itemKind(item) !== 'call') return readOther(item.tools ? asObject(span()?.parse() ?? item) : item);
  return { kind: 'call', fields: item, text: '', call: readCall(item, span, tools, changes) };
}

export const outputText = (text: string): Fields => ({ type: 'output_text', text, annotations: [], logprobs: [] });

export const writeItem: PartWriters = {
  text: (text, like) => ({
    id: `msg_${newCallId()}`,
    type: 'message',
    role: 'assistant',
    ...like,
    status: 'completed',
    content: [outputText(text)],
  }),
  call({ kind, id, name, namespace, arguments: text, opaque }) {
    if (kind === 'builtin') return { ...opaque, call_id: id };
    const type = kind === 'function' ? 'function_call' : 'custom_tool_call';
    const itemId = asString(opaque?.id) || `${kind === 'function' ? 'fc' : 'ctc'}_${newCallId()}`;
    return {
      ...opaque,
      id: itemId,
      type,
      status: 'completed',
      call_id: id,
      name,
      namespace,
      [argumentsKey({ type })]: text,
    };
  },
};

import { type Call, newCallId } from '../../core/reply.ts';
import { findTool, type Tool } from '../../core/tool.ts';
import { writeJson } from '../../util/json/json.ts';
import { asObject, asString } from '../../util/json/value.ts';
import type { Deviations } from '../common/deviations.ts';
import { argumentText } from '../common/normalise-calls.ts';
import type { Part, PartWriters } from '../common/parts.ts';
import { contentText, type Span, textOf } from '../common/reading.ts';
import type { Unchecked } from '../common/unchecked.ts';
import type { ContentPart, Item, ResponsesEvent } from './wire-types.ts';

/** Whether the item calls a built-in tool that the client runs. Tool search and the shell may run on either side. */
function isClientRun({ type, execution, environment }: Unchecked<Item>): boolean {
  if (type === 'tool_search_call') return execution === 'client';
  if (type === 'shell_call') return !asString(asObject(environment).type)?.startsWith('container');
  return type === 'computer_call' || type === 'local_shell_call' || type === 'apply_patch_call';
}

export function itemKind(item: Unchecked<Item>): Part['kind'] {
  if (item.type === 'message') return 'text';
  if (item.type === 'reasoning') return 'reasoning';
  return item.type === 'function_call' || item.type === 'custom_tool_call' || isClientRun(item) ? 'call' : 'other';
}

/** Returns the name of the field that holds a call's arguments. */
export const argumentsKey = ({ type }: Unchecked<Item>): 'input' | 'arguments' =>
  type === 'custom_tool_call' ? 'input' : 'arguments';

const FUNCTION_EVENTS = {
  delta: 'response.function_call_arguments.delta',
  done: 'response.function_call_arguments.done',
};
const CUSTOM_EVENTS = { delta: 'response.custom_tool_call_input.delta', done: 'response.custom_tool_call_input.done' };
const ARGUMENTS_EVENTS = new Set<unknown>([FUNCTION_EVENTS, CUSTOM_EVENTS].flatMap(Object.values));

/** Returns the type of the event that streams, or closes, a call's arguments. */
export const argumentsEvent = ({ type }: Unchecked<Item>, step: 'delta' | 'done'): string =>
  (type === 'custom_tool_call' ? CUSTOM_EVENTS : FUNCTION_EVENTS)[step];

export const isAboutArguments = ({ type }: Unchecked<ResponsesEvent>): boolean => ARGUMENTS_EVENTS.has(type);

/** Codex declares its ordinary tools in the namespace `functions`, but calls to them name no namespace. */
function impliedNamespace(name: string, tools: readonly Tool[]): string | undefined {
  return (findTool(tools, { name }) ?? findTool(tools, { name, namespace: 'functions' }))?.namespace;
}

/**
 * Returns the declared name of the built-in tool that an item calls. For example, a `computer_call` belongs to
 * `computer` or to `computer_use_preview`.
 */
export function builtinName({ type }: Unchecked<Item>, tools: readonly Tool[]): string {
  const stem = textOf(type).replace(/_call$/, '');
  return tools.find(({ kind, name }) => kind === 'builtin' && name.startsWith(stem))?.name ?? stem;
}

function readCall(item: Unchecked<Item>, span: Span, tools: readonly Tool[], deviations: Deviations): Call {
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
  if (namespace && typeof namespace !== 'string') deviations.note('the namespace of a call is not text');
  return {
    kind: type === 'function_call' ? 'function' : 'freeform',
    id,
    name,
    namespace: asString(namespace) || impliedNamespace(name, tools),
    arguments: argumentText(given, () => span()?.get(key), deviations),
    opaque,
  };
}

/** Reads an item that is not a call for the client to run. */
export function readOther(item: Unchecked<Item>): Part {
  const kind = itemKind(item);
  return { kind, fields: item, text: kind === 'other' ? '' : contentText(item.content) || contentText(item.summary) };
}

/** xAI reports the steps of its own tools as calls to custom tools. These are their names, by the declared tool. */
const XAI_STEPS = new Map([
  ['x_search', /^(x_\w+|view_x_video|view_image)$/],
  ['web_search', /^(web_search(_with_snippets)?|browse_page|view_image)$/],
  ['code_interpreter', /^code_execution$/],
]);

function isXaiStep({ type, name }: Unchecked<Item>, tools: readonly Tool[]): boolean {
  if (type !== 'custom_tool_call' || tools.some((tool) => tool.kind !== 'builtin' && tool.name === name)) return false;
  return tools.some((tool) => tool.kind === 'builtin' && XAI_STEPS.get(tool.name)?.test(textOf(name)));
}

export function readItem(item: Unchecked<Item>, span: Span, tools: readonly Tool[], deviations: Deviations): Part {
  if (isXaiStep(item, tools)) return { kind: 'other', fields: item, text: '' };
  // Definitions that a tool search loaded are parsed again exactly, since JSON.parse may have rounded their numbers.
  if (itemKind(item) !== 'call') return readOther(item.tools ? asObject(span()?.parse() ?? item) : item);
  return { kind: 'call', fields: item, text: '', call: readCall(item, span, tools, deviations) };
}

export const outputText = (text: string): ContentPart => ({ type: 'output_text', text, annotations: [], logprobs: [] });

export const writeItem: PartWriters = {
  text: (text, replaced): Unchecked<Item> => ({
    id: `msg_${newCallId()}`,
    type: 'message',
    role: 'assistant',
    ...replaced,
    status: 'completed',
    content: [outputText(text)],
  }),
  call({ kind, id, name, namespace, arguments: text, opaque }): Unchecked<Item> {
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

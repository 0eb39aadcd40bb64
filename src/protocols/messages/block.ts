import type { Call } from '../../core/reply.ts';
import type { Tool } from '../../core/tool.ts';
import { Json } from '../../util/json/json.ts';
import { asString, type Fields } from '../../util/json/value.ts';
import type { Changes } from '../calls.ts';
import type { Part, PartWriters } from '../parts.ts';
import { type Span, textOf } from '../wire.ts';

const KINDS = new Map<unknown, Part['kind']>([
  ['text', 'text'],
  ['thinking', 'reasoning'],
  ['redacted_thinking', 'reasoning'],
  ['tool_use', 'call'],
]);

export const blockKind = (block: Fields): Part['kind'] => KINDS.get(block.type) ?? 'other';

function readCall(block: Fields, input: string, tools: readonly Tool[]): Call {
  const { type: _, id, name, input: _parsed, ...opaque } = block;
  const call: Call = { kind: 'function', id: textOf(id), name: textOf(name), arguments: input, opaque };
  const setName = asString(block.toolset_name);
  if (!setName) return call;
  // A toolset is declared by its dated type alone, and its members not at all.
  const toolset = tools.find((tool) => tool.kind === 'builtin' && tool.name.startsWith(`${setName}_toolset`));
  return toolset
    ? { ...call, kind: 'builtin', name: toolset.name, opaque: { ...opaque, name } }
    : { ...call, namespace: setName };
}

/** The exact text of a block's input. A server that translates from Chat Completions may have left it as text. */
export function inputText({ input }: Fields, span: Span, changes: Changes): string {
  if (typeof input !== 'string') return input == null ? '' : (span()?.get('input')?.text ?? '');
  changes.changed = true;
  return input;
}

/** `input` is the exact text of the block's input, if it has one. */
export function readBlock(block: Fields, input: string, tools: readonly Tool[]): Part {
  const kind = blockKind(block);
  if (kind === 'call') return { kind, fields: block, text: '', call: readCall(block, input, tools) };
  const fields = input ? { ...block, input: Json.tryRead(input) ?? {} } : block;
  return { kind, fields, text: asString(kind === 'text' ? block.text : block.thinking) ?? '' };
}

export const writeBlock: PartWriters = {
  text: (text) => ({ type: 'text', text }),
  call: ({ id, name, arguments: text, opaque }) => ({
    type: 'tool_use',
    id,
    name,
    input: Json.tryRead(text) ?? text,
    ...opaque,
  }),
};

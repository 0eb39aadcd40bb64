import type { Call } from '../../core/reply.ts';
import type { Tool } from '../../core/tool.ts';
import { Json } from '../../util/json/json.ts';
import { asString } from '../../util/json/value.ts';
import type { Deviations } from '../common/deviations.ts';
import type { Part, PartWriters } from '../common/parts.ts';
import { type Span, textOf } from '../common/reading.ts';
import type { Unchecked } from '../common/unchecked.ts';
import type { ContentBlock, TextBlock } from './wire-types.ts';

const KINDS = new Map<unknown, Part['kind']>([
  ['text', 'text'],
  ['thinking', 'reasoning'],
  ['redacted_thinking', 'reasoning'],
  ['tool_use', 'call'],
]);

export const blockKind = (block: Unchecked<ContentBlock>): Part['kind'] => KINDS.get(block.type) ?? 'other';

function readCall(block: Unchecked<ContentBlock>, input: string, tools: readonly Tool[]): Call {
  const { type: _, id, name, input: _parsed, ...opaque } = block;
  const call: Call = { kind: 'function', id: textOf(id), name: textOf(name), arguments: input, opaque };
  const setName = asString(block.toolset_name);
  if (!setName) return call;
  // A request declares a toolset only by its dated type and never lists its members, so the call is checked as the
  // set's.
  const toolset = tools.find((tool) => tool.kind === 'builtin' && tool.name.startsWith(`${setName}_toolset`));
  return toolset
    ? { ...call, kind: 'builtin', name: toolset.name, opaque: { ...opaque, name } }
    : { ...call, namespace: setName };
}

/**
 * Returns the exact text of a block's input. A server that translates from Chat Completions may have left it a string.
 */
export function inputText({ input }: Unchecked<ContentBlock>, span: Span, deviations: Deviations): string {
  if (typeof input !== 'string') return input == null ? '' : (span()?.get('input')?.text ?? '');
  deviations.note('the input of a call is text and not an object');
  return input;
}

/** Reads a content block. `input` is the exact text of the block's input, or empty if it has none. */
export function readBlock(block: Unchecked<ContentBlock>, input: string, tools: readonly Tool[]): Part {
  const kind = blockKind(block);
  if (kind === 'call') return { kind, fields: block, text: '', call: readCall(block, input, tools) };
  const fields = input ? { ...block, input: Json.tryRead(input) ?? {} } : block;
  return { kind, fields, text: asString(kind === 'text' ? block.text : block.thinking) ?? '' };
}

export const writeBlock: PartWriters = {
  text: (text): TextBlock => ({ type: 'text', text }),
  call: ({ id, name, arguments: text, opaque }): Unchecked<ContentBlock> => ({
    type: 'tool_use',
    id,
    name,
    input: Json.tryRead(text) ?? text,
    ...opaque,
  }),
};

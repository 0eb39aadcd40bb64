// In Responses, tools are defined not only in `tools` but also by items of the input and the output.

import type { Tool } from '../../core/tool.ts';
import { readTools } from '../../core/tool-definition.ts';
import type { Json } from '../../util/json/json.ts';
import { asArray } from '../../util/json/value.ts';
import { listWithout } from '../common/narrowing.ts';
import { toolsIn } from '../common/request-tools.ts';
import type { Unchecked } from '../common/unchecked.ts';
import type { WireRequest } from '../protocol.ts';
import type { Item } from './wire-types.ts';

const ADDITIONAL_TOOLS = 'additional_tools';
const TYPES_THAT_DEFINE_TOOLS = [ADDITIONAL_TOOLS, 'tool_search_output', 'configuration_update'];

function itemsOfType(input: Json | undefined, types: string[]): Json[] {
  if (!input || !types.some((type) => input.bytes.includes(type))) return [];
  return input.items().filter((item) => types.includes(item.get('type')?.parse() as string));
}

const toolsOf = (item: Json) => toolsIn(item.get('tools'));

/** Codex sends no `tools`, and declares its tools in items instead. Among those items a later definition wins. */
export function declaredTools(body: Json): readonly Tool[] {
  const listed = toolsIn(body.get('tools'));
  return listed.length > 0 ? listed : itemsOfType(body.get('input'), [ADDITIONAL_TOOLS]).reverse().flatMap(toolsOf);
}

export const toolsInHistory = ({ body }: WireRequest): Tool[] =>
  itemsOfType(body.get('input'), TYPES_THAT_DEFINE_TOOLS).flatMap(toolsOf);

export const toolsInOutput = (items: Unchecked<Item>[]): Tool[] =>
  readTools(
    items.filter(({ type }) => TYPES_THAT_DEFINE_TOOLS.includes(type as string)).flatMap(({ tools }) => asArray(tools)),
  );

/** Returns the input with the given tools taken out of the items that declare them. */
export function inputWithout(input: Json | undefined, without: readonly Tool[]): unknown {
  const declaring = new Set(itemsOfType(input, [ADDITIONAL_TOOLS]));
  if (declaring.size === 0) return input;
  return input?.items().flatMap((item) => {
    if (!declaring.has(item)) return item;
    const tools = listWithout(item.get('tools'), without);
    return tools ? item.with({ tools }) : [];
  });
}

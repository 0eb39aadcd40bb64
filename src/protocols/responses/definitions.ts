// Tool definitions that come in items, beside those in `tools`.

import type { Tool } from '../../core/tool.ts';
import { readTools } from '../../core/tool-definition.ts';
import type { Json } from '../../util/json/json.ts';
import { asArray, type Fields } from '../../util/json/value.ts';
import { listWithout } from '../narrowing.ts';
import type { WireRequest } from '../protocol.ts';
import { toolsIn } from '../tools.ts';

const ADDITIONAL = 'additional_tools';
const DEFINING = [ADDITIONAL, 'tool_search_output', 'configuration_update'];

function itemsOfType(input: Json | undefined, types: string[]): Json[] {
  if (!input || !types.some((type) => input.bytes.includes(type))) return [];
  return input.items().filter((item) => types.includes(item.get('type')?.parse() as string));
}

const toolsOf = (item: Json) => toolsIn(item.get('tools'));

/** Codex sends no `tools`, and declares them in items instead. There a later definition wins. */
export function declaredTools(body: Json): readonly Tool[] {
  const listed = toolsIn(body.get('tools'));
  return listed.length > 0 ? listed : itemsOfType(body.get('input'), [ADDITIONAL]).reverse().flatMap(toolsOf);
}

export const toolsInHistory = ({ body }: WireRequest): Tool[] =>
  itemsOfType(body.get('input'), DEFINING).flatMap(toolsOf);

export const toolsInOutput = (items: Fields[]): Tool[] =>
  readTools(items.filter(({ type }) => DEFINING.includes(type as string)).flatMap(({ tools }) => asArray(tools)));

/** The input with the given tools taken out of the items that declare them. */
export function inputWithout(input: Json | undefined, without: readonly Tool[]): unknown {
  const declaring = new Set(itemsOfType(input, [ADDITIONAL]));
  if (declaring.size === 0) return input;
  return input?.items().flatMap((item) => {
    if (!declaring.has(item)) return item;
    const tools = listWithout(item.get('tools'), without);
    return tools ? item.with({ tools }) : [];
  });
}

// Reads `tools` and `tool_choice`, whose spellings in all the protocols are alike enough for one reader.
import { LRUCache } from 'lru-cache';
import type { ToolChoice } from '../../core/request.ts';
import type { Tool } from '../../core/tool.ts';
import { readTools } from '../../core/tool-definition.ts';
import type { Json } from '../../util/json/json.ts';
import { asArray, asObject, isObject } from '../../util/json/value.ts';

const NO_TOOLS: readonly Tool[] = [];
const MAX_LISTS_PER_LENGTH = 4;

interface ParsedList {
  bytes: Buffer;
  tools: readonly Tool[];
}

/**
 * An agent sends the same tools in every request, so parsed lists are cached. A list is looked up by its length and
 * then compared byte for byte, which is far quicker than hashing it.
 */
const parsedLists = new LRUCache<number, ParsedList[]>({
  max: 256,
  maxSize: 4 * 2 ** 20,
  sizeCalculation: (lists, length) => lists.length * length,
});

/**
 * Returns the tools in a list of definitions. Equal lists give the very same array, so callers can cache by identity.
 */
export function toolsIn(list: Json | undefined): readonly Tool[] {
  if (list?.kind !== 'array') return NO_TOOLS;
  const { bytes } = list;
  const lists = parsedLists.get(bytes.length) ?? [];
  const same = lists.find((candidate) => candidate.bytes.equals(bytes));
  if (same) return same.tools;
  const tools = readTools(asArray(list.parse()));
  // The bytes are copied, because a view of them would keep the whole request body in memory.
  parsedLists.set(bytes.length, [{ bytes: Buffer.from(bytes), tools }, ...lists].slice(0, MAX_LISTS_PER_LENGTH));
  return tools;
}

const MODES = new Map<unknown, ToolChoice['mode']>([
  ['auto', 'auto'],
  ['none', 'none'],
  ['required', 'required'],
  ['any', 'required'],
]);

/** Returns the names of the declared tools that an entry of `tool_choice` stands for. */
export function chosenNames(entry: unknown, declared: readonly Tool[]): string[] {
  const { type, name } = asObject(entry);
  const chosen = type === 'namespace' ? declared.filter(({ namespace }) => namespace === name) : readTools([entry]);
  return chosen.map((tool) => tool.name);
}

/** Reads `tool_choice` in any protocol's spelling. */
export function readToolChoice(choice: unknown, declared: readonly Tool[], parallel: boolean): ToolChoice {
  const fields = asObject(choice);
  if (fields.type === 'allowed_tools') {
    const { mode, tools } = asObject(fields.allowed_tools ?? fields);
    const names = asArray(tools).flatMap((entry) => chosenNames(entry, declared));
    return { mode: MODES.get(mode) ?? 'auto', names, parallel };
  }
  const mode = isObject(choice) ? MODES.get(fields.type) : (MODES.get(choice) ?? 'auto');
  if (mode) return { mode, parallel };
  const names = chosenNames(choice, declared);
  return names.length > 0 ? { mode: 'required', names, parallel } : { mode: 'auto', parallel };
}

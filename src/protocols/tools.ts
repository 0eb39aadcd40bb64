// The lists of tools in a request.
import { LRUCache } from 'lru-cache';
import type { ToolChoice } from '../core/request.ts';
import type { Tool } from '../core/tool.ts';
import { readTools } from '../core/tool-definition.ts';
import type { Json } from '../util/json/json.ts';
import { asArray, asObject, isObject } from '../util/json/value.ts';

const NO_TOOLS: readonly Tool[] = [];
const LISTS_OF_ONE_LENGTH = 4;
const RECENT_LISTS = 8;
const LONG_LIST = 2048;

interface Known {
  bytes: Buffer;
  tools: readonly Tool[];
}

/** An agent sends the same tools each time. Lists are found by length and then compared, which is far quicker than hashing. */
const known = new LRUCache<number, Known[]>({
  max: 256,
  maxSize: 4 * 2 ** 20,
  sizeCalculation: (lists, length) => lists.length * length,
});

/** Long lists that have come again lately, which the scan of a request need only compare. */
export const recentToolLists: Buffer[] = [];

function noteRecent(bytes: Buffer): void {
  if (bytes.length < LONG_LIST || recentToolLists.includes(bytes)) return;
  if (recentToolLists.unshift(bytes) > RECENT_LISTS) recentToolLists.pop();
}

export function toolsIn(list: Json | undefined): readonly Tool[] {
  if (list?.kind !== 'array') return NO_TOOLS;
  const { bytes } = list;
  const lists = known.get(bytes.length) ?? [];
  const same = lists.find((candidate) => candidate.bytes.equals(bytes));
  if (same) {
    noteRecent(same.bytes);
    return same.tools;
  }
  const tools = readTools(asArray(list.parse()));
  known.set(bytes.length, [{ bytes: Buffer.from(bytes), tools }, ...lists].slice(0, LISTS_OF_ONE_LENGTH));
  return tools;
}

const MODES = new Map<unknown, ToolChoice['mode']>([
  ['auto', 'auto'],
  ['none', 'none'],
  ['required', 'required'],
  ['any', 'required'],
]);

/** The names of the declared tools that an entry of `tool_choice` stands for. */
export function chosenNames(entry: unknown, declared: readonly Tool[]): string[] {
  const { type, name } = asObject(entry);
  const chosen = type === 'namespace' ? declared.filter(({ namespace }) => namespace === name) : readTools([entry]);
  return chosen.map((tool) => tool.name);
}

/** `tool_choice` in any protocol's spelling. */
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

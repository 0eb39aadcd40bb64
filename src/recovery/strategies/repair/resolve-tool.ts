import { fullName, type Tool } from '../../../core/tool.ts';
import { foldName } from '../../../util/text/similarity.ts';

/**
 * Prefixes that chat templates add to any tool. No other namespace is dropped, as it may mean another server's tool.
 */
const TEMPLATE_NAMESPACE = /^(?:(?:functions?|tools?|default_api)(?:[./]|::?))+/i;

export const theOnly = <T>(items: readonly T[]): T | undefined => (items.length === 1 ? items[0] : undefined);

/** A request's tools by each spelling of their names, so that many calls to many tools take linear time. */
const indexes = new WeakMap<readonly Tool[], Map<string, Set<Tool>>>();
const NORMALISERS = [(name: string) => `exact ${name}`, (name: string) => `folded ${foldName(name)}`];

function indexOf(tools: readonly Tool[]): Map<string, Set<Tool>> {
  let index = indexes.get(tools);
  if (index) return index;
  index = new Map();
  for (const tool of tools)
    for (const key of NORMALISERS.flatMap((normalise) => [normalise(tool.name), normalise(fullName(tool))]))
      index.set(key, (index.get(key) ?? new Set<Tool>()).add(tool));
  indexes.set(tools, index);
  return index;
}

/**
 * Finds the tool that `name` means, ignoring a template's prefix, Kimi's `:0` counter, case and separators. The closest
 * spelling wins. If several tools match equally, it returns undefined.
 */
export function resolveTool(tools: readonly Tool[], name: string): Tool | undefined {
  const spellings = [name, name.replace(TEMPLATE_NAMESPACE, '').replace(/:\d{1,9}$/, '')];
  const index = indexOf(tools);
  const matches = NORMALISERS.flatMap((normalise) => spellings.map((spelling) => index.get(normalise(spelling))));
  return theOnly([...(matches.find(Boolean) ?? [])]);
}

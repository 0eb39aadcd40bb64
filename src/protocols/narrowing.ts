// Taking tools out of a request, so that what is left is still a request that servers accept.

import { findTool, type Tool } from '../core/tool.ts';
import { readTools } from '../core/tool-definition.ts';
import { Json } from '../util/json/json.ts';
import { asObject, asString, type Fields } from '../util/json/value.ts';
import type { WireRequest } from './protocol.ts';
import { chosenNames } from './tools.ts';

const isSearch = ({ kind, name }: Tool) => kind === 'builtin' && name.startsWith('tool_search');

const fieldOf = (entry: Json, key: string) => entry.get(key)?.parse();

const membersOf = (entry: Json) => (fieldOf(entry, 'type') === 'namespace' ? entry.get('tools') : undefined);

const isDeferred = (entry: Json): boolean =>
  fieldOf(entry, 'defer_loading') === true || (membersOf(entry)?.items().some(isDeferred) ?? false);

/** Servers refuse an empty list, so there is none. */
const unlessEmpty = (list: Json[]) => (list.length > 0 ? list : undefined);

function entriesWithout(list: Json | undefined, without: readonly Tool[], namespace?: string): Json[] {
  const losesSearch = without.some(isSearch);
  return (list?.items() ?? []).flatMap((entry) => {
    const members = membersOf(entry);
    if (members) {
      const tools = entriesWithout(members, without, asString(fieldOf(entry, 'name')));
      return tools.length > 0 ? entry.with({ tools }) : [];
    }
    if (readTools([entry.parse()]).some(({ name }) => findTool(without, { name, namespace }))) return [];
    // Only a search can load a deferred tool.
    return losesSearch && isDeferred(entry) ? entry.with({ defer_loading: undefined }) : entry;
  });
}

/** A list of definitions without the given tools, or undefined if none is left. */
export function listWithout(list: Json | undefined, without: readonly Tool[]): Json[] | undefined {
  const kept = entriesWithout(list, without);
  if (kept.some(isDeferred) || !list?.items().some(isDeferred)) return unlessEmpty(kept);
  // OpenAI refuses a search of its own that has nothing to find.
  return unlessEmpty(
    kept.filter((entry) => fieldOf(entry, 'type') !== 'tool_search' || fieldOf(entry, 'execution') === 'client'),
  );
}

/** The latest narrowing of each list, since an agent's requests bring the same tools to the same rules. */
const latest = new WeakMap<readonly Tool[], { without: readonly Tool[]; list: Json | undefined }>();

function toolsWithout({ body, tools }: WireRequest, without: readonly Tool[]): Json | undefined {
  const known = latest.get(tools);
  if (known?.without.length === without.length && known.without.every((tool, index) => tool === without[index]))
    return known.list;
  const kept = listWithout(body.get('tools'), without);
  // A copy, since the request's own bytes are used again once it has ended.
  const list = kept && Json.of(kept);
  latest.set(tools, { without, list });
  return list;
}

function choiceWithout({ body, tools }: WireRequest, without: readonly Tool[]): unknown {
  const choice = body.get('tool_choice');
  const allowed = choice?.at('/allowed_tools/tools') ?? choice?.get('tools');
  if (!choice || !allowed) return choice;
  const left = tools.filter((tool) => !without.includes(tool));
  const namesOneOf = (entry: unknown, some: readonly Tool[]) => {
    const names = [...chosenNames(entry, some), asObject(entry).type];
    return some.some(({ name }) => names.includes(name));
  };
  const kept = allowed
    .items()
    .filter((entry) => namesOneOf(entry.parse(), left) || !namesOneOf(entry.parse(), without));
  return kept.length > 0 ? choice.replace([[allowed, kept]]) : 'none';
}

/** The changes to a request that take tools out of `tools`, and out of a `tool_choice` that lists some. */
export function withoutTools(request: WireRequest, without: readonly Tool[]): Fields {
  if (without.length === 0) return {};
  if (without.length === request.tools.length)
    return { tools: undefined, tool_choice: undefined, parallel_tool_calls: undefined };
  return { tools: toolsWithout(request, without), tool_choice: choiceWithout(request, without) };
}

/** A system prompt, as a string or a list of parts, with more text at its end. */
export function withInstructions(prompt: Json | undefined, text: string): unknown {
  if (prompt?.kind === 'array') return prompt.append([{ type: 'text', text }]);
  return [asString(prompt?.parse()), text].filter(Boolean).join('\n\n');
}

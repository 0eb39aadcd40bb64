// Takes tools out of a request in such a way that servers still accept it.

import { findTool, type Tool } from '../../core/tool.ts';
import { readTools } from '../../core/tool-definition.ts';
import { Json } from '../../util/json/json.ts';
import { asObject, asString, type Fields } from '../../util/json/value.ts';
import type { WireRequest } from '../protocol.ts';
import { isListed, switchedOff } from './provider-tools.ts';
import { chosenNames } from './request-tools.ts';

const isSearch = ({ kind, name }: Tool) => kind === 'builtin' && name.startsWith('tool_search');

const fieldOf = (entry: Json, key: string) => entry.get(key)?.parse();

const membersOf = (entry: Json) => (fieldOf(entry, 'type') === 'namespace' ? entry.get('tools') : undefined);

const isDeferred = (entry: Json): boolean =>
  fieldOf(entry, 'defer_loading') === true || (membersOf(entry)?.items().some(isDeferred) ?? false);

/** Servers refuse an empty list of tools, so the field is left out instead. */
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
    // Only a tool search can load a deferred tool, so without the search the tool must be declared up front.
    return losesSearch && isDeferred(entry) ? entry.with({ defer_loading: undefined }) : entry;
  });
}

/** Returns a list of definitions without the given tools, or undefined if none is left. */
export function listWithout(list: Json | undefined, without: readonly Tool[]): Json[] | undefined {
  const kept = entriesWithout(list, without);
  if (kept.some(isDeferred) || !list?.items().some(isDeferred)) return unlessEmpty(kept);
  // OpenAI refuses a request that has its server-side tool search but no deferred tool to find.
  return unlessEmpty(
    kept.filter((entry) => fieldOf(entry, 'type') !== 'tool_search' || fieldOf(entry, 'execution') === 'client'),
  );
}

/** Caches the last result for each list, since an agent sends the same tools to the same rules in every request. */
const lastNarrowed = new WeakMap<readonly Tool[], { without: readonly Tool[]; list: Json | undefined }>();

function toolsWithout({ body, tools }: WireRequest, without: readonly Tool[]): Json | undefined {
  const known = lastNarrowed.get(tools);
  if (known?.without.length === without.length && known.without.every((tool, index) => tool === without[index]))
    return known.list;
  const kept = listWithout(body.get('tools'), without);
  // This makes a copy, because the cache would otherwise keep the whole request body in memory.
  const list = kept && Json.of(kept);
  lastNarrowed.set(tools, { without, list });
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

/** Returns the fields to change in order to take tools out of `tools`, `tool_choice` and any other field. */
export function withoutTools(request: WireRequest, without: readonly Tool[]): Fields {
  if (without.length === 0) return {};
  const edits = switchedOff(request.body, without);
  if (without.filter(isListed).length === request.tools.filter(isListed).length)
    return { ...edits, tools: undefined, tool_choice: undefined, parallel_tool_calls: undefined };
  return { ...edits, tools: toolsWithout(request, without), tool_choice: choiceWithout(request, without) };
}

/** Returns a system prompt, which is a string or a list of parts, with more text at its end. */
export function withInstructions(prompt: Json | undefined, text: string): unknown {
  if (prompt?.kind === 'array') return prompt.append([{ type: 'text', text }]);
  return [asString(prompt?.parse()), text].filter(Boolean).join('\n\n');
}

/** Adds text to the system message. Many chat templates allow only one such message, and only at the start. */
export function withSystemText(messages: Json[], text: string): unknown[] {
  const [first, ...rest] = messages;
  const role = first?.get('role')?.parse();
  if (!first || (role !== 'system' && role !== 'developer')) return [{ role: 'system', content: text }, ...messages];
  return [first.with({ content: withInstructions(first.get('content'), text) }), ...rest];
}

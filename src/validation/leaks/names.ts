import type { Tool } from '../../core/tool.ts';
import { asObject } from '../../util/json/value.ts';
import { foldName } from '../../util/text/similarity.ts';
import type { Cursor } from '../literals/cursor.ts';

/** What chat templates put before the names of the client's tools. */
const NAMESPACES = ['functions.', 'function.', 'default_api.', 'tools.'];

/** Allows backslashes, as some models escape underscores for Markdown, and surrogates, as a stream may split a pair. */
const NAME = /[\p{L}\p{Cs}\p{N}_.\\/-]{0,128}/uy;

export const readName = (cursor: Cursor): string => cursor.take(NAME);

/**
 * Names are folded, because clients turn the dots of a name into underscores and models turn them back.
 * The first letter is kept, so that the capitalised first word of a sentence is not taken for a tool.
 */
const keyOf = (name: string): string => name.charAt(0) + foldName(name);

const withoutNamespace = (name: string): string =>
  name.slice(NAMESPACES.find((namespace) => name.startsWith(namespace))?.length);

const indexes = new WeakMap<readonly Tool[], Map<string, Tool>>();

function indexOf(tools: readonly Tool[]): Map<string, Tool> {
  const index = indexes.get(tools) ?? new Map(tools.map((tool) => [keyOf(tool.name), tool]));
  indexes.set(tools, index);
  return index;
}

/** The declared tool that a word names. A word with a full stop after it ends a sentence, and names none. */
export function toolNamed(tools: readonly Tool[], word: string): Tool | undefined {
  if (word === '' || word.endsWith('.')) return undefined;
  const index = indexOf(tools);
  const bare = withoutNamespace(word);
  return index.get(keyOf(word)) ?? (bare === word ? undefined : index.get(keyOf(bare)));
}

/** Whether more letters could turn the word into a declared tool's name. */
function mayBecomeName(tools: readonly Tool[], word: string): boolean {
  if (NAMESPACES.some((namespace) => namespace.startsWith(word))) return true;
  const [whole, bare] = [keyOf(word), keyOf(withoutNamespace(word))];
  for (const key of indexOf(tools).keys()) if (key.startsWith(whole) || key.startsWith(bare)) return true;
  return false;
}

/** What transcripts, and markup without its tokens, begin with, as in `Action:`, `[Calling tool:` or `to=functions.`. */
const FIRST_LABELS = 'action tool call func invok assistant analysis commentary to declaration default_api print'.split(
  ' ',
);
const BEGINS_WITH_LABEL = new RegExp(`^(?:${FIRST_LABELS.join('|')})`);

/**
 * Whether a call can begin with the word that comes next. A word that cannot become a name or a label is refused before
 * it is finished, so that an ordinary answer is not held back.
 */
export function mayBeFirstWord(cursor: Cursor, tools: readonly Tool[]): boolean {
  NAME.lastIndex = cursor.at;
  const word = NAME.exec(cursor.text)?.[0] ?? '';
  const lower = word.toLowerCase();
  if (cursor.at + word.length === cursor.text.length)
    cursor.needsMoreText ||= FIRST_LABELS.some((label) => label.startsWith(lower)) || mayBecomeName(tools, word);
  return BEGINS_WITH_LABEL.test(lower) || toolNamed(tools, word) !== undefined;
}

export const hasArgument = (tool: Tool | undefined, key: string): boolean =>
  Object.hasOwn(asObject(asObject(tool?.schema).properties), key);

/** A name such as `search` or `print` is also an ordinary word, an HTML element or a language's own function. */
export const isPlainWord = (name: string): boolean => /^[A-Za-z][a-z]*$/.test(name);

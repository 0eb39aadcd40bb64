import type { Tool } from '../../core/tool.ts';
import { foldName } from '../../util/text/similarity.ts';
import type { Cursor } from './cursor.ts';

/** What chat templates put before the names of the client's tools. */
const NAMESPACES = ['functions.', 'function.', 'default_api.', 'default_api:', 'tools.'];

/** Allows backslashes, as some models escape underscores for Markdown, and surrogates, as a stream may split a pair. */
const NAME = /[\p{L}\p{Cs}\p{N}_.\\/-]{0,128}/uy;

export const readName = (cursor: Cursor): string => cursor.take(NAME);

const withoutNamespace = (name: string): string =>
  name.slice(NAMESPACES.find((namespace) => name.startsWith(namespace))?.length);

/**
 * Compares folded names, because clients turn the dots of a name into underscores and models turn them back.
 * The first letter must match exactly, so that the capitalised first word of a sentence is not taken for a tool.
 */
function matchesTool(tools: readonly Tool[], name: string, matches: (declared: string, written: string) => boolean) {
  return [name, withoutNamespace(name)].some((written) =>
    tools.some((tool) => tool.name[0] === written[0] && matches(foldName(tool.name), foldName(written))),
  );
}

/** A word with a full stop after it ends a sentence, although folding would drop the stop. */
export const isDeclared = (tools: readonly Tool[], name: string): boolean =>
  !name.endsWith('.') && matchesTool(tools, name, (declared, written) => declared === written);

/**
 * Reads a declared tool's name. A word that cannot become one is refused at once, so an ordinary answer is not held
 * back.
 */
export function readDeclaredName(cursor: Cursor, tools: readonly Tool[]): string | undefined {
  NAME.lastIndex = cursor.at;
  const word = NAME.exec(cursor.text)?.[0] ?? '';
  const mayBeDeclared =
    NAMESPACES.some((namespace) => namespace.startsWith(word)) ||
    matchesTool(tools, word, (declared, written) => declared.startsWith(written));
  if (mayBeDeclared && cursor.at + word.length === cursor.text.length) cursor.needsMoreText = true;
  return isDeclared(tools, word) ? readName(cursor) : undefined;
}

/**
 * Whether `name` is a declared tool and is followed by one of `closers` or by the end. Any other word there is prose.
 */
export const endsAfterName = (cursor: Cursor, tools: readonly Tool[], name: string, ...closers: string[]): boolean =>
  (cursor.atEnd() || cursor.sees(...closers) !== undefined) && isDeclared(tools, name);

import type { Tool } from '../../core/tool.ts';
import type { Cursor } from './cursor.ts';

/** What chat templates put before the names of the client's tools. */
const NAMESPACES = ['functions.', 'function.', 'default_api.', 'default_api:', 'tools.'];

/** Some models escape underscores for Markdown, and a stream may be cut between the halves of a letter. */
const NAME = /[\p{L}\p{Cs}\p{N}_.\\/-]{0,128}/uy;

export const readName = (cursor: Cursor): string => cursor.take(NAME);

const withoutNamespace = (name: string): string =>
  name.slice(NAMESPACES.find((namespace) => name.startsWith(namespace))?.length);

/** Clients turn the dots of a name into underscores, and models turn them back. */
const spelling = (name: string): string => name.replaceAll('\\', '').replace(/[.-]/g, '_');

function matchesTool(tools: readonly Tool[], name: string, matches: (declared: string, written: string) => boolean) {
  return [name, withoutNamespace(name)].some((written) =>
    tools.some((tool) => tool.name[0] === written[0] && matches(spelling(tool.name), spelling(written))),
  );
}

export const isDeclared = (tools: readonly Tool[], name: string): boolean =>
  matchesTool(tools, name, (declared, written) => declared === written);

/** Reads a declared tool's name. The first word of an ordinary answer is refused before it has even ended. */
export function readDeclaredName(cursor: Cursor, tools: readonly Tool[]): string | undefined {
  NAME.lastIndex = cursor.at;
  const word = NAME.exec(cursor.text)?.[0] ?? '';
  const mayBeDeclared =
    NAMESPACES.some((namespace) => namespace.startsWith(word)) ||
    matchesTool(tools, word, (declared, written) => declared.startsWith(written));
  if (mayBeDeclared && cursor.at + word.length === cursor.text.length) cursor.starved = true;
  return isDeclared(tools, word) ? readName(cursor) : undefined;
}

/** Whether a declared tool's name is followed by `closers` or by nothing. After any other word that is prose. */
export const endsAfterName = (cursor: Cursor, tools: readonly Tool[], name: string, ...closers: string[]): boolean =>
  (cursor.atEnd() || cursor.sees(...closers) !== undefined) && isDeclared(tools, name);

// Calls with no markup of their own: JSON, Python, or a name followed by JSON.
import type { Tool } from '../../../core/tool.ts';
import type { Cursor } from '../cursor.ts';
import type { Rest, WrittenCall } from '../dialect.ts';
import { isDeclared, readDeclaredName, readName } from '../names.ts';
import { readCallList, readJsonCalls } from './envelope.ts';
import { opensObject, QUOTES, readGroup, readQuotedWord, skipFence } from './literal.ts';
import { opensPythonArguments, readPythonArguments } from './python.ts';

/** Opens the arguments that follow a tool's name, as a JSON object or as in Python. */
export function openArguments(cursor: Cursor, name: string): Rest | undefined {
  if (!name) return undefined;
  if (!opensPythonArguments(cursor))
    return opensObject(skipFence(cursor)) ? () => [{ name, arguments: readGroup(cursor) }] : undefined;
  return () => {
    const parameters = readPythonArguments(cursor);
    return parameters === undefined ? undefined : [{ name, arguments: parameters }];
  };
}

/**
 * The same, but stricter, for places where the name may be a word of prose, as in "use <tool_call> tags." before an
 * example.
 */
export const openArgumentsAfterWord = (cursor: Cursor, tools: readonly Tool[], word: string): Rest | undefined =>
  cursor.sees('{', '(') || isDeclared(tools, word) ? openArguments(cursor, word) : undefined;

function readNamedCall(cursor: Cursor, only?: readonly Tool[]): WrittenCall[] | undefined {
  return openArguments(cursor, (only ? readDeclaredName(cursor, only) : readName(cursor)) ?? '')?.();
}

function readCall(cursor: Cursor, only?: readonly Tool[]): WrittenCall[] | undefined {
  if (cursor.sees('{')) return readJsonCalls(cursor, only);
  // Gemini wraps its call in `print(...)`.
  const printed = cursor.attempt(() => {
    const calls = cursor.eat('print(') && readNamedCall(cursor.skipSpace(), only);
    return calls && cursor.close(')') && calls;
  });
  return printed || readNamedCall(cursor, only);
}

/** Reads as many calls as follow each other, fenced or not. With `only`, each must be to one of those tools. */
export function readPlainCalls(cursor: Cursor, only?: readonly Tool[]): WrittenCall[] | undefined {
  const readNext = () => {
    // One fence may close and another open.
    skipFence(skipFence(cursor));
    return cursor.sees('[') ? readCallList(cursor, () => readCall(cursor, only)) : readCall(cursor, only);
  };
  const lists: WrittenCall[][] = [];
  for (let calls = cursor.attempt(readNext); calls; calls = cursor.attempt(readNext)) {
    lists.push(calls);
    cursor.skipSpace().eat(';', ',');
  }
  return lists.length > 0 ? lists.flat() : undefined;
}

/** A key and the start of a real value. A quoted template has `{"name": <function-name>` instead. */
function opensEnvelope(cursor: Cursor): boolean {
  // JavaScript leaves its keys bare.
  if (cursor.peek(() => cursor.eat('{') && cursor.skipSpace().eat('name:') && cursor.skipSpace().sees(...QUOTES)))
    return true;
  if (!opensObject(cursor)) return false;
  cursor.eat('{');
  const hasKey = readQuotedWord(cursor.skipSpace()) && cursor.skipSpace().eat(':');
  return hasKey ? !cursor.skipSpace().sees('<', '...') : cursor.atEnd();
}

/** Opens the calls that follow a tag such as `<tool_call>`. */
export function openPlainCalls(cursor: Cursor, tools: readonly Tool[]): Rest | undefined {
  const opens = cursor.peek(() => {
    // A code fence in a new paragraph is an example that follows a mention of the tag, and is not a call.
    if (cursor.take(/\s*/y).split('\n', 3).length > 2 && cursor.sees('```')) return false;
    skipFence(cursor).eat('[');
    if (cursor.skipSpace().sees('{')) return opensEnvelope(cursor);
    cursor.eat('print(');
    return openArgumentsAfterWord(cursor, tools, readName(cursor));
  });
  return opens ? () => readPlainCalls(cursor) : undefined;
}

import { LIMITS } from '../../../core/limits.ts';
import { tryParse } from '../../../util/json/value.ts';
import type { Cursor } from '../cursor.ts';
import type { Dialect, Parameter } from '../dialect.ts';
import { endsAfterName, isDeclared, readName } from '../names.ts';
import { QUOTES, readGroup, readItems, readQuotedWord } from '../readers/literal.ts';
import { openArguments } from '../readers/plain.ts';

const DELIMITERS = ['<|"|>', '<escape>'];
const BARE_VALUE = /[^,{}[\]<]*/y;

function readKey(cursor: Cursor): string | undefined {
  const delimiter = cursor.eat(...DELIMITERS);
  const key = cursor.sees(...QUOTES) ? readQuotedWord(cursor) : readName(cursor);
  if (delimiter) cursor.eat(delimiter);
  return cursor.skipSpace().eat(':') && key;
}

/** Reads the members of an object or the items of a list, which have no key. */
function readMembers(cursor: Cursor, closer: string, depth: number): Parameter[] | undefined {
  const members: Parameter[] = [];
  const closed = readItems(cursor, closer, () => {
    const key = closer === '}' ? readKey(cursor) : '';
    const value = key !== undefined && depth < LIMITS.depth && readValue(cursor.skipSpace(), depth);
    return value && members.push({ key, ...value });
  });
  return closed ? members : undefined;
}

function readValue(cursor: Cursor, depth: number): Omit<Parameter, 'key'> | undefined {
  const delimiter = cursor.eat(...DELIMITERS);
  if (delimiter) {
    const text = cursor.until(delimiter);
    return text === undefined ? undefined : { text, form: 'string' };
  }
  if (cursor.sees(...QUOTES)) return { text: readGroup(cursor), form: 'literal' };
  const opener = cursor.eat('{', '[');
  if (!opener) {
    const text = cursor.take(BARE_VALUE).trim();
    // The template puts no space after a comma, so a comma with one may be part of a string that lost its delimiters.
    const mayGoOn = cursor.sees(', ') && tryParse(text) === undefined;
    return text && !mayGoOn ? { text, form: 'untyped' } : undefined;
  }
  const closer = opener === '{' ? '}' : ']';
  const members = readMembers(cursor, closer, depth + 1)?.map(({ key, text, form }) => {
    const literal = form === 'string' ? JSON.stringify(text) : text;
    return opener === '{' ? `${JSON.stringify(key)}:${literal}` : literal;
  });
  return members && { text: opener + members.join(',') + closer, form: 'literal' };
}

const opensMembers = (cursor: Cursor): boolean =>
  cursor.peek(() => Boolean(cursor.eat('{') && (cursor.skipSpace().sees('}') || readKey(cursor) || cursor.atEnd())));

/** `<|tool_call>call:name{key:<|"|>value<|"|>}<tool_call|>`, and Gemini's `declaration:default_api:name{key:value}`. */
export const gemma: Dialect = {
  name: 'Gemma',
  wrappers: ['<|tool_call>', '<start_function_call>'],
  markers: ['<|tool_call>call:', '<start_function_call>call:'],
  lineMarkers: ['call:', 'declaration:default_api:', 'default_api:'],
  closers: ['<tool_call|>', '<end_function_call>', '<start_function_response>', '<|tool_response>', '<turn|>'],
  open(cursor, tools, marker) {
    cursor.eat('default_api:');
    const name = readName(cursor);
    const hasToken = marker.startsWith('<');
    if (!name || !(hasToken || isDeclared(tools, name))) return undefined;
    if (hasToken && endsAfterName(cursor, tools, name)) return () => undefined;
    if (!opensMembers(cursor)) return cursor.sees('(') ? openArguments(cursor, name) : undefined;
    return () => {
      cursor.eat('{');
      const parameters = readMembers(cursor, '}', 0);
      return parameters && [{ name, arguments: parameters }];
    };
  },
};

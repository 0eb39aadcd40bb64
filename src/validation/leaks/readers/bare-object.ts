// Reads an object whose keys, and perhaps strings, have no quotes, as Gemma and Gemini write it: `{key:<|"|>value<|"|>}`.
import { LIMITS } from '../../../core/limits.ts';
import { tryParse } from '../../../util/json/value.ts';
import type { Cursor } from '../../literals/cursor.ts';
import { QUOTES, readGroup, readItems, readQuotedWord } from '../../literals/extent.ts';
import { readName } from '../names.ts';
import type { Parameter } from '../written-call.ts';

const DELIMITERS = ['<|"|>', '<escape>'];
const BARE_VALUE = /[^,{}[\]<]*/y;

/** Reads a key, quoted or not, and the colon after it. */
export function readKey(cursor: Cursor): string | undefined {
  const delimiter = cursor.eat(...DELIMITERS);
  const key = cursor.sees(...QUOTES) ? readQuotedWord(cursor) : readName(cursor);
  if (delimiter) cursor.eat(delimiter);
  return cursor.skipSpace().eat(':') && key;
}

/** Reads the members of an object or the items of a list, which have no key, up to and including `closer`. */
export function readMembers(cursor: Cursor, closer: string, depth = 0): Parameter[] | undefined {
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

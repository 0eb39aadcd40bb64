import type { Cursor } from '../cursor.ts';
import type { Parameter, WrittenCall } from '../dialect.ts';
import { readName } from '../names.ts';
import { OPENERS, readGroup, readItems } from './literal.ts';

const OUTSIDE_GROUPS = /[^,()[\]{}"']*/y;
const LITERAL_STARTS = [...OPENERS, ...'-0123456789'];

const readKeyword = (cursor: Cursor): string | undefined =>
  cursor.attempt(() => {
    const key = readName(cursor);
    return key && cursor.skipSpace().eat('=') ? key : undefined;
  });

function readExpression(cursor: Cursor): string {
  const start = cursor.at;
  do cursor.take(OUTSIDE_GROUPS);
  while (cursor.sees(...OPENERS) && readGroup(cursor));
  return cursor.text.slice(start, cursor.at).trim();
}

/** Whether a call's arguments begin here, as opposed to a signature or a remark in brackets. */
export const opensPythonArguments = (cursor: Cursor): boolean =>
  cursor.peek(() =>
    Boolean(cursor.eat('(') && (cursor.skipSpace().sees(')', ...LITERAL_STARTS) || readKeyword(cursor))),
  );

/** Reads `(key=value, ...)`. Positional values are kept as text, which later passes only if it is one JSON object. */
export function readPythonArguments(cursor: Cursor): WrittenCall['arguments'] | undefined {
  if (!cursor.eat('(')) return undefined;
  const start = cursor.at;
  const parameters: Parameter[] = [];
  let positional = false;
  const closed = readItems(cursor, ')', () => {
    const key = readKeyword(cursor);
    const text = readExpression(cursor);
    if (key) parameters.push({ key, text, form: 'literal' });
    else positional = true;
    return key || text;
  });
  if (!closed) return undefined;
  return positional ? cursor.text.slice(start, cursor.at - 1) : parameters;
}

// Reads the arguments that follow a tool's name without tags: an object, a Python argument list or `key=value` pairs.
import type { Tool } from '../../../core/tool.ts';
import type { Cursor } from '../../literals/cursor.ts';
import { OPENERS, opensObject, QUOTES, readGroup, readItems } from '../../literals/extent.ts';
import { hasArgument, readName } from '../names.ts';
import type { Parameter, WrittenArguments } from '../written-call.ts';
import { readKey, readMembers } from './bare-object.ts';

export interface Arguments {
  /** Absent if they are incomplete or have more than one reading. */
  arguments?: WrittenArguments;
  /** The first key, or the empty string if there are no arguments. Absent if a value is given by position. */
  firstKey?: string;
}

const OUTSIDE_GROUPS = /[^,()[\]{}"']*/y;
const LITERAL_STARTS = [...OPENERS, ...'-0123456789'];

/** The first key of the object that comes next. A placeholder such as `{...}` has none. */
export const peekFirstKey = (cursor: Cursor): string | undefined =>
  cursor.peek(() => cursor.eat('{') && (cursor.skipSpace().sees('}') ? '' : readKey(cursor) || undefined));

export function readObject(cursor: Cursor): Arguments | undefined {
  const firstKey = peekFirstKey(cursor);
  if (opensObject(cursor)) return { arguments: readGroup(cursor), firstKey };
  if (!firstKey) return undefined;
  const members = cursor.attempt(() => cursor.eat('{') && readMembers(cursor, '}'));
  if (members) return { arguments: members, firstKey };
  readGroup(cursor);
  return { firstKey };
}

export const readKeyword = (cursor: Cursor): string | undefined =>
  cursor.attempt(() => {
    const key = readName(cursor);
    return key && cursor.skipSpace().eat('=', ':') ? key : undefined;
  });

function readExpression(cursor: Cursor): string {
  const start = cursor.at;
  do cursor.take(OUTSIDE_GROUPS);
  while (cursor.sees(...OPENERS) && readGroup(cursor));
  return cursor.text.slice(start, cursor.at).trim();
}

/** Reads `(key=value, ...)` or `({...})`. A signature or a remark in brackets gives undefined. */
export function readParenthesised(cursor: Cursor): Arguments | undefined {
  const opens = () => cursor.eat('(') && (cursor.skipSpace().sees(')', ...LITERAL_STARTS) || readKeyword(cursor));
  if (!cursor.peek(opens)) return undefined;
  cursor.eat('(');
  const objectKey = peekFirstKey(cursor.skipSpace());
  const parameters: Parameter[] = [];
  const closed = readItems(cursor, ')', () => {
    const key = readKeyword(cursor) ?? '';
    const text = readExpression(cursor);
    return (key || text) && parameters.push({ key, text, form: 'literal' });
  });
  const [first] = parameters;
  if (closed && objectKey !== undefined && parameters.length === 1)
    return { arguments: first?.text, firstKey: objectKey };
  if (parameters.some(({ key }) => !key)) return {};
  return { arguments: closed ? parameters : undefined, firstKey: first?.key ?? '' };
}

/**
 * Steps over `key="value"` pairs or `key: value` lines whose keys are the tool's. Nothing marks the end of such a list,
 * so it is recognised but its values are not taken.
 */
export function skipPairs(cursor: Cursor, tool: Tool | undefined): Arguments | undefined {
  const skipPair = () => {
    cursor.skipSpace().eat('--', '- ', ',');
    const key = readKeyword(cursor.skipSpace());
    if (!key || !hasArgument(tool, key)) return undefined;
    const isLine = cursor.text[cursor.at - 1] === ':';
    if (cursor.sees(...QUOTES, '[', '{')) readGroup(cursor);
    else cursor.take(isLine ? /[^\n]*/y : /[^\s<\]]*/y);
    return key;
  };
  const firstKey = cursor.attempt(skipPair);
  while (firstKey && cursor.attempt(skipPair));
  return firstKey ? { firstKey } : undefined;
}

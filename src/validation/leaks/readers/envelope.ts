import { LIMITS } from '../../../core/limits.ts';
import type { Tool } from '../../../core/tool.ts';
import { asObject, isObject, tryParse } from '../../../util/json/value.ts';
import type { Cursor } from '../cursor.ts';
import type { WrittenCall } from '../dialect.ts';
import { isDeclared } from '../names.ts';
import { QUOTES, readGroup, readItems, readQuotedWord } from './literal.ts';

export const NAME_KEYS = ['name', 'tool', 'tool_name', 'function', 'function_name', 'recipient_name', 'action'];
export const ARGUMENT_KEYS = ['arguments', 'parameters', 'params', 'args', 'input', 'tool_input', 'action_input'];
const NESTING_KEYS = ['tool_calls', 'tool_call', 'tool_uses', 'function', 'function_call', 'functionCall'];
const LABEL_KEYS = ['id', 'call_id', 'tool_call_id', 'type', 'index'];
const KEYS = new Set([...NAME_KEYS, ...ARGUMENT_KEYS, ...NESTING_KEYS, ...LABEL_KEYS]);

/** This depth is enough for `[{"tool_calls": [{"function": {...}}]}]`. */
const MAX_NESTING = 5;

/** A tool's definition also has a name and `parameters`, and must not be taken for a call. */
function isSchema(text: string): boolean {
  if (text.length > LIMITS.schemaLength || !text.includes('"properties"')) return false;
  const { type, properties } = asObject(tryParse(text));
  return type === 'object' && isObject(properties) && Object.values(properties).every(isObject);
}

function readEnvelope(cursor: Cursor, only: readonly Tool[] | undefined, depth: number): WrittenCall[] | undefined {
  const names: string[] = [];
  const texts: string[] = [];
  const nested: WrittenCall[][] = [];
  const closed = readItems(cursor, '}', () => {
    const key = readQuotedWord(cursor);
    if (!key || !KEYS.has(key) || !cursor.skipSpace().eat(':')) return false;
    const next = cursor.skipSpace().sees('{', '[', ...QUOTES);
    const quoted = next !== undefined && QUOTES.includes(next);
    if (quoted && NAME_KEYS.includes(key)) {
      const name = readQuotedWord(cursor);
      return name && (!only || isDeclared(only, name)) && names.push(name);
    }
    if (ARGUMENT_KEYS.includes(key)) return (quoted || next === '{') && texts.push(readGroup(cursor));
    if (LABEL_KEYS.includes(key)) return quoted ? readQuotedWord(cursor) : cursor.take(/\d*/y);
    const calls = NESTING_KEYS.includes(key) && readJsonCalls(cursor, only, depth + 1);
    return calls && nested.push(calls);
  });
  if (!closed || names.length + nested.length !== 1 || texts.length > names.length) return undefined;
  const [name] = names;
  if (name === undefined) return nested[0];
  const [text] = texts;
  return only && (text === undefined || isSchema(text)) ? undefined : [{ name, arguments: text ?? '{}' }];
}

/**
 * Reads `{"name": ..., "arguments": ...}` in its many spellings, or a list of them, and stops at the first key that
 * no call has. Where no markup vouches for it, `only` gives the tools that it must name.
 */
export function readJsonCalls(cursor: Cursor, only?: readonly Tool[], depth = 0): WrittenCall[] | undefined {
  if (depth > MAX_NESTING) return undefined;
  if (cursor.eat('{')) return readEnvelope(cursor, only, depth);
  return readCallList(cursor, () => readJsonCalls(cursor, only, depth + 1));
}

/** Reads `[call, ...]`, which must not be empty. */
export function readCallList(cursor: Cursor, read: () => WrittenCall[] | undefined): WrittenCall[] | undefined {
  const lists: WrittenCall[][] = [];
  const closed =
    cursor.eat('[') &&
    readItems(cursor, ']', () => {
      const calls = read();
      return calls && lists.push(calls);
    });
  return closed && lists.length > 0 ? lists.flat() : undefined;
}

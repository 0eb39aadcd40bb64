// Reads calls that are written as JSON with the tool's name inside.
import { LIMITS } from '../../../core/limits.ts';
import type { Tool } from '../../../core/tool.ts';
import { asObject, isObject, tryParse } from '../../../util/json/value.ts';
import type { Cursor } from '../../literals/cursor.ts';
import { OPENERS, QUOTES, readGroup, readItems, readQuotedWord } from '../../literals/extent.ts';
import { hasArgument, toolNamed } from '../names.ts';
import type { Parameter, WrittenCall } from '../written-call.ts';
import { peekFirstKey } from './arguments.ts';
import { readKey } from './bare-object.ts';

const words = (text: string) => text.split(' ');

export const NAME_KEYS = words('name tool tool_name toolName function function_name recipient_name action');
export const ARGUMENT_KEYS = words('arguments parameters params args input tool_input tool_args action_input');
const NESTING_KEYS = words(
  'tool_calls tool_call tool_use tool_uses toolCall function function_call functionCall action',
);
/** These keys describe a call and change nothing about it. */
const LABEL_KEYS = words('id call_id tool_call_id toolCallId type index role thought thoughts reasoning explanation');
const KEYS = new Set([...NAME_KEYS, ...ARGUMENT_KEYS, ...NESTING_KEYS, ...LABEL_KEYS]);

/** This depth is enough for `[{"tool_calls": [{"function": {...}}]}]`. */
const MAX_NESTING = 5;

export interface EnvelopeOptions {
  tools: readonly Tool[];
  /** Markup says that this is a call, so it may name any tool and leave its arguments out. */
  isMarked: boolean;
}

/** A tool's definition also has a name and `parameters`, and must not be taken for a call. */
function isSchema(text: string): boolean {
  if (text.length > LIMITS.schemaLength || !text.includes('"properties"')) return false;
  const { type, properties } = asObject(tryParse(text));
  return type === 'object' && isObject(properties) && Object.values(properties).every(isObject);
}

const readValue = (cursor: Cursor): string => (cursor.sees(...OPENERS) ? readGroup(cursor) : cursor.take(/[\w.+-]*/y));

function readEnvelope(cursor: Cursor, options: EnvelopeOptions, depth: number): WrittenCall[] | undefined {
  const { tools, isMarked } = options;
  const names: string[] = [];
  const texts: string[] = [];
  /** The arguments that stand beside the name, as in `{"tool": "name", "key": 1}`. */
  const beside: Parameter[] = [];
  const nested: WrittenCall[][] = [];
  let hasOtherKeys = false;
  const closed = readItems(cursor, '}', () => {
    const key = readKey(cursor);
    if (!key) return false;
    const isArgument = hasArgument(toolNamed(tools, names[0] ?? ''), key);
    const keyTool = toolNamed(tools, key);
    if (!KEYS.has(key) && !isArgument && !keyTool) {
      hasOtherKeys = true;
      return names.length > 0 && texts.length > 0 && readValue(cursor.skipSpace());
    }
    const next = cursor.skipSpace().sees('{', '[', ...QUOTES);
    const isQuoted = next !== undefined && QUOTES.includes(next);
    if (ARGUMENT_KEYS.includes(key)) return (isQuoted || next === '{') && texts.push(readGroup(cursor));
    if (isArgument && !(LABEL_KEYS.includes(key) && texts.length > 0))
      return beside.push({ key, text: readValue(cursor), form: 'literal' });
    if (isQuoted && NAME_KEYS.includes(key)) {
      const name = readQuotedWord(cursor);
      return name && (isMarked || toolNamed(tools, name)) && names.push(name);
    }
    if (LABEL_KEYS.includes(key)) return readValue(cursor);
    if (NESTING_KEYS.includes(key)) {
      const calls = readJsonCalls(cursor, options, depth + 1);
      return calls && nested.push(calls);
    }
    // The tool's name is the key, as in `{"name": {"key": 1}}`.
    const firstKey = peekFirstKey(cursor);
    const fits = firstKey !== undefined && (isMarked || firstKey === '' || hasArgument(keyTool, firstKey));
    return fits && nested.push([{ name: key, arguments: readGroup(cursor), isWeak: true }]);
  });
  if (!closed || names.length + nested.length !== 1 || texts.length > names.length) return undefined;
  const [name] = names;
  if (name === undefined) return nested[0];
  const [text] = texts;
  if (text === undefined && beside.length > 0) return [{ name, arguments: beside, isWeak: true }];
  if (!isMarked && (text === undefined || isSchema(text))) return undefined;
  // Any further key may be an argument in the wrong place.
  const isClear = !hasOtherKeys && beside.every(({ key }) => LABEL_KEYS.includes(key));
  return [isClear ? { name, arguments: text ?? '{}' } : { name, isWeak: true }];
}

/**
 * Reads `{"name": ..., "arguments": ...}` in its many spellings, or a list of them. It stops at the first key that no
 * call has, so that a JSON answer is not held back.
 */
export function readJsonCalls(cursor: Cursor, options: EnvelopeOptions, depth = 0): WrittenCall[] | undefined {
  if (depth > MAX_NESTING) return undefined;
  if (cursor.eat('{')) return readEnvelope(cursor, options, depth);
  const lists: WrittenCall[][] = [];
  const closed =
    cursor.eat('[') &&
    readItems(cursor, ']', () => {
      const calls = readJsonCalls(cursor, options, depth + 1);
      return calls && lists.push(calls);
    });
  return closed && lists.length > 0 ? lists.flat() : undefined;
}

// Reads the tags and special tokens of any chat template by their shape, so that a new model family needs no new code.
import type { Cursor } from '../../literals/cursor.ts';
import { QUOTES } from '../../literals/extent.ts';
import { readName } from '../names.ts';

export interface Tag {
  /** As written, without brackets and slash, such as `invoke`, `|tool_call|` or `TOOL_CALLS`. */
  name: string;
  /** The value in `<function=name>` has the empty key. */
  attributes: ReadonlyMap<string, string>;
  /** An `empty` tag closes itself, as in `<name/>`. */
  kind: 'opening' | 'closing' | 'empty';
  /** It is spelt like a special token, with bars or in square brackets, and so is not XML. */
  isToken: boolean;
  /** The text that every such tag begins with. */
  opener: string;
  /** The text of the tag that closes it. */
  closer: string;
}

/** MiniMax M3 writes this token before every tag. */
const TAG_PREFIX = ']<]minimax[>[';
const TAG_NAME = /[\w|｜▁:.-]{0,80}/y;
const MAX_ATTRIBUTES = 32;
/** Special tokens have no slash, and say in other ways that they close something: `<x|>`, `<|x_end|>`, `[END_X]`. */
const CLOSING_TOKEN = /^\w+\|$|(?:^|[^a-z])(?:end|suffix)(?:[^a-z]|$)/i;
const CALL_WORDS =
  /tool[_▁]?(?:call|request)|function_?call|invoke|python_(?:tag|start)|action_start|start_action|\|channel\|/i;
/** In a program, `Array<ToolCall>` is a type. */
const TYPE_NAME = /[A-Z][a-z]|[a-z][A-Z]/;

/** Whether model families use such a tag around a call, as opposed to one that could hold anything. */
export const isCallTag = ({ name, attributes }: Tag): boolean =>
  (CALL_WORDS.test(name) && !TYPE_NAME.test(name)) ||
  (name === 'function' && attributes.has('')) ||
  (name === 'call' && attributes.has('tool'));

function readAttributeValue(cursor: Cursor): string | undefined {
  const quote = cursor.eat(...QUOTES);
  if (!quote) return readName(cursor) || undefined;
  const value = cursor.take(quote === '"' ? /[^"\n]{0,4096}/y : /[^'\n]{0,4096}/y);
  return cursor.eat(quote) && value;
}

function readAttributes(cursor: Cursor): Map<string, string> | undefined {
  const attributes = new Map<string, string>();
  for (let key = ''; attributes.size < MAX_ATTRIBUTES; ) {
    if (cursor.eat('=')) {
      const value = readAttributeValue(cursor);
      if (value === undefined || attributes.has(key)) return undefined;
      attributes.set(key, value);
    } else if (key) return undefined;
    key = cursor.take(/ {0,8}/y) && cursor.take(/[\w-]{0,64}/y);
    if (!key) return attributes;
  }
  return undefined;
}

/** `[TOOL_CALLS]`, or a spare token of the vocabulary, such as Pangu's `[unused11]`. */
function readSquareToken(cursor: Cursor): Tag | undefined {
  const slash = cursor.eat('/');
  const name = cursor.eat('unused') ? `unused${cursor.take(/\d{0,4}/y)}` : cursor.take(/[A-Z_]{0,32}/y);
  if (name.length < 4 || !cursor.eat(']')) return undefined;
  const kind = slash || CLOSING_TOKEN.test(name) ? 'closing' : 'opening';
  return { name, attributes: new Map(), kind, isToken: true, opener: `[${name}]`, closer: `[/${name}]` };
}

/** Kimi spells the brackets of its tags as tokens: `<|open|>call tool="name"<|sep|>`. */
function readSpeltTag(cursor: Cursor, bracket: string): Tag | undefined {
  const name = cursor.take(TAG_NAME);
  const attributes = readAttributes(cursor);
  if (!attributes || !cursor.eat('<|sep|>')) return undefined;
  const kind = bracket === '<|open|>' ? 'opening' : 'closing';
  return { name, attributes, kind, isToken: true, opener: bracket + name, closer: `<|close|>${name}<|sep|>` };
}

function readAngleTag(cursor: Cursor, prefix: string): Tag | undefined {
  const slash = cursor.eat('/');
  let name = cursor.take(TAG_NAME);
  if (!/^[a-z_|｜]/i.test(name)) return undefined;
  // DeepSeek may put a space after its prefix, as in `<｜DSML｜ invoke>`.
  if (/[|｜]$/.test(name) && cursor.eat(' ')) name += ` ${cursor.take(TAG_NAME)}`;
  const attributes = readAttributes(cursor);
  const end = cursor.eat('>', '/>');
  // Models often begin the arguments without closing the tag, as in `<function=name{...}`.
  if (!attributes || !(end || cursor.sees('{', '(', ',{', '={'))) return undefined;
  const isToken = /^[|｜].*[|｜]$|^\|\w+$|^\w+\|$|^(?:start|end)_/.test(name);
  const closes = slash || (isToken && CLOSING_TOKEN.test(name));
  const kind = closes ? 'closing' : end === '/>' ? 'empty' : 'opening';
  return { name, attributes, kind, isToken, opener: `${prefix}<${name}`, closer: `${prefix}</${name}>` };
}

/** Reads the tag that comes next. If there is none, the cursor stays where it was. */
export const readTag = (cursor: Cursor): Tag | undefined =>
  cursor.attempt(() => {
    const prefix = cursor.eat(TAG_PREFIX) ?? '';
    const bracket = cursor.eat('<|open|>', '<|close|>', '<', '[');
    if (bracket === '<') return readAngleTag(cursor, prefix);
    return bracket === '[' ? readSquareToken(cursor) : bracket ? readSpeltTag(cursor, bracket) : undefined;
  });

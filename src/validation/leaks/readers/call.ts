// The one rule for every model family: a call is a header that names a tool, and then something that reads as arguments.
import type { Tool } from '../../../core/tool.ts';
import type { Cursor } from '../../literals/cursor.ts';
import { opensObject, readGroup } from '../../literals/extent.ts';
import { hasArgument, isPlainWord, mayBeFirstWord, toolNamed } from '../names.ts';
import type { WrittenCall } from '../written-call.ts';
import { type Arguments, peekFirstKey, readKeyword, readObject, readParenthesised, skipPairs } from './arguments.ts';
import { readKey } from './bare-object.ts';
import { readJsonCalls } from './envelope.ts';
import { Header, type Markup } from './header.ts';
import { readParameters, XML_ENTITY } from './parameters.ts';

const MAX_HEADER_PARTS = 24;
const PROSE_START = /[\w#-]/;

/** The calls that follow one header. Only a JSON list has several. */
export interface CallGroup {
  header: Pick<Header, 'markup' | 'isFenced' | 'brackets'>;
  calls: WrittenCall[];
}

/** A key and the start of a real value. A quoted template has `{"name": <function-name>` instead. */
function opensRealObject(cursor: Cursor): boolean {
  const isQuoted = opensObject(cursor);
  return cursor.peek(() => {
    const hasKey = cursor.eat('{') && (readKey(cursor.skipSpace()) || cursor.eat('=>'));
    return hasKey ? !cursor.skipSpace().sees('<', '...') : isQuoted && cursor.atEnd();
  });
}

/** Reads JSON that holds the tool's name. After known markup, any other object is a call that cannot be read. */
function readUnnamed(cursor: Cursor, header: Header, tools: readonly Tool[]): WrittenCall[] | undefined {
  if (header.isProse && !header.isStrippedMarkup) return undefined;
  const isMarked = header.markup === 'known';
  const calls = cursor.attempt(() => readJsonCalls(cursor, { tools, isMarked }));
  if (calls && header.isStrippedMarkup) header.markup = 'known';
  if (calls || !isMarked || !opensRealObject(cursor)) return calls;
  readGroup(cursor);
  return [{ name: '' }];
}

/** Decides whether arguments are the named tool's, as opposed to code or data that happens to follow its name. */
function toCall(
  { name, tool, markup, isFenced }: Header,
  read: Arguments,
  isAttached: boolean,
): WrittenCall | undefined {
  const call = { name, arguments: read.arguments };
  const { firstKey } = read;
  if (markup === 'known' || (firstKey && hasArgument(tool, firstKey))) return call;
  if (isPlainWord(name) && (markup === 'none' || firstKey !== '')) return undefined;
  if (firstKey === undefined) return isFenced ? undefined : { ...call, isWeak: true };
  return isAttached || firstKey === '' || markup === 'other' ? call : undefined;
}

function readNamed(cursor: Cursor, header: Header, tools: readonly Tool[]): WrittenCall | undefined {
  const { name, tool, markup, namingTag } = header;
  const isAttached = cursor.at === header.nameEnd;
  const tagged = readParameters(cursor, tool, markup === 'known' && namingTag !== undefined);
  if (tagged) {
    const parameters = tagged.arguments;
    if (Array.isArray(parameters)) return { name, arguments: [...header.attributes, ...parameters] };
    // Under a tag such as `<search>`, parameters that cannot be read may just be HTML.
    return markup !== 'known' && isPlainWord(name) ? { name, isWeak: true } : { name, arguments: undefined };
  }
  // Some templates give the name twice: before the JSON and inside it.
  const repeated = cursor.attempt(() => {
    const [call, other] = (cursor.sees('{') && readJsonCalls(cursor, { tools, isMarked: false })) || [];
    return call && !other && !call.isWeak && toolNamed(tools, call.name) === tool ? call : undefined;
  });
  if (repeated) return repeated;
  return cursor.attempt(() => {
    const read = readObject(cursor) ?? (isAttached || markup !== 'none' ? readParenthesised(cursor) : undefined);
    if (read) return toCall(header, header.attributes.length > 0 ? { firstKey: read.firstKey } : read, isAttached);
    const allowsPairs = markup !== 'none' || !isPlainWord(name);
    return allowsPairs && skipPairs(cursor, tool) ? { name, isWeak: true } : undefined;
  });
}

/** The call of a header that a tag has closed. Its arguments, if it has any, are that tag's attributes. */
function closedCall(header: Header): WrittenCall | undefined {
  const { attributes, tool } = header;
  if (!tool) return undefined;
  const [first] = attributes;
  const holdsAll = attributes.length === 1 && first?.text.startsWith('{') && !hasArgument(tool, first.key);
  const written = holdsAll ? first?.text : attributes;
  const isClear = !attributes.some(({ text }) => XML_ENTITY.test(text) || text.includes('\\'));
  const call = toCall(header, { arguments: isClear ? written : undefined, firstKey: first?.key ?? '' }, true);
  // `<search></search>` is an HTML element.
  return !first && header.markup !== 'known' && isPlainWord(header.name) ? undefined : call;
}

/** Reads one call, or a JSON list of calls. `markup` is that of the call before, which may enclose this one too. */
export function readCall(cursor: Cursor, tools: readonly Tool[], markup: Markup = 'none'): CallGroup | undefined {
  // Most lines begin with an ordinary word, which this refuses cheaply.
  if (markup === 'none' && PROSE_START.test(cursor.text.charAt(cursor.at)) && !mayBeFirstWord(cursor, tools))
    return undefined;
  const header = new Header(cursor, tools, markup);
  const groupOf = (call?: WrittenCall) => call && { header, calls: [call] };
  for (let part = 0; part < MAX_HEADER_PARTS; part++) {
    const gap = cursor.take(/\s*/y);
    // A code fence in a new paragraph is an example that follows a mention of a tag or a tool.
    if (part > 0 && gap.indexOf('\n') !== gap.lastIndexOf('\n') && cursor.sees('```')) return undefined;
    const group = header.name ? groupOf(readNamed(cursor, header, tools)) : undefined;
    if (group) return group;
    // A server may consume the start of a call and leave the rest. Only models write these two tags.
    if (part === 0 && cursor.sees('<parameter=', '<arg_key>'))
      return readParameters(cursor, undefined, false)?.arguments ? groupOf({ name: '', isWeak: true }) : undefined;
    const opensJson = !header.name && cursor.peek(() => (cursor.eat('[') ? cursor.skipSpace() : cursor).sees('{'));
    const calls = opensJson ? readUnnamed(cursor, header, tools) : undefined;
    if (calls) return { header, calls };
    if (cursor.atEnd()) return header.tool && header.markup === 'known' ? groupOf({ name: header.name }) : undefined;
    if (!header.readPart()) return undefined;
    if (header.isClosed) return groupOf(closedCall(header));
  }
  return undefined;
}

/** How far before its arguments a tool's name may stand. */
const NAME_DISTANCE = 100;

/**
 * Reads arguments whose header has no form that `readCall` knows, by finding the tool's name in the sentence before
 * them, as in `I called tool "name" (id 7) with {"key": 1}`.
 */
export function readAfterName(cursor: Cursor, tools: readonly Tool[], before: () => string): CallGroup | undefined {
  const isObject = cursor.sees('{') !== undefined;
  const key = isObject ? peekFirstKey(cursor) : cursor.peek(() => cursor.eat('(') && readKeyword(cursor));
  if (!key) return undefined;
  const sentence =
    before()
      .slice(-NAME_DISTANCE)
      .split(/[.!?]\s|\n\s*\n/)
      .at(-1) ?? '';
  const words = sentence.split(/[^\w.-]+/).slice(isObject ? 0 : -1);
  const name = words.findLast((word) => !isPlainWord(word) && hasArgument(toolNamed(tools, word), key));
  // After another brace, the object is a part of some larger data, such as a tool's definition.
  if (!name || sentence.includes('{')) return undefined;
  readGroup(cursor);
  // A transcript's note in square brackets may go on after the arguments.
  if (sentence.lastIndexOf('[') > sentence.lastIndexOf(']')) cursor.take(/[^\]\n]{0,200}/y);
  return { header: { markup: 'none', isFenced: false, brackets: 0 }, calls: [{ name, isWeak: true }] };
}

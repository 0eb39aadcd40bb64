// Reads arguments that are written as tags.
import type { Tool } from '../../../core/tool.ts';
import type { Cursor } from '../../literals/cursor.ts';
import { hasArgument } from '../names.ts';
import type { Parameter, WrittenCall } from '../written-call.ts';
import { isCallTag, readTag, type Tag } from './tag.ts';

const ABOUT_ARGUMENTS = /param|arg/i;
const ONE_ARGUMENT = /^(?:param|parameter|arg|argument)$/i;
/** Where a value ends if its own closing tag is missing or is another family's. */
const OTHER_CLOSER = /<\/[^<>\s]{0,24}(?:parameter|invoke|function|tool_call)>/;
/** Some models escape XML and others do not, so the value has two readings. */
export const XML_ENTITY = /&(?:amp|lt|gt|quot|apos);/;

/** The start of one parameter, up to where its value begins. */
interface Head {
  key: string;
  /** The tag that holds the value. */
  tag: Tag;
}

/** Reads `<parameter name="key">`, `<parameter=key>`, `<arg_key>key</arg_key><arg_value>` or `<key>`. */
function readHead(cursor: Cursor, tool: Tool | undefined, allowsAnyKey: boolean): Head | undefined {
  const tag = readTag(cursor.skipSpace());
  if (tag?.kind !== 'opening' || isCallTag(tag)) return undefined;
  const { name, attributes } = tag;
  const given = attributes.get('') ?? attributes.get('name') ?? attributes.get('key');
  if (given) return ABOUT_ARGUMENTS.test(name) || hasArgument(tool, given) ? { key: given, tag } : undefined;
  if (hasArgument(tool, name)) return { key: name, tag };

  const afterKey = cursor.attempt(() => {
    const key = cursor.take(/[^<]{0,128}/y).trim();
    if (!name.includes('arg_key') && !hasArgument(tool, key)) return undefined;
    const next = readTag(cursor);
    const holder = next?.kind === 'closing' ? readTag(cursor.skipSpace()) : next;
    return key && holder?.kind === 'opening' ? { key, tag: holder } : undefined;
  });
  const isOwnName = allowsAnyKey && !tag.isToken && !ABOUT_ARGUMENTS.test(name);
  return afterKey ?? (isOwnName ? { key: name, tag } : undefined);
}

/** Reads the next parameter's head, past any tags that only group parameters, such as `</param><param>`. */
function readNextHead(cursor: Cursor, tool: Tool | undefined): Head | undefined {
  for (let skipped = 0; skipped < 3; skipped++) {
    const head = cursor.attempt(() => readHead(cursor, tool, true));
    if (head || !ABOUT_ARGUMENTS.test(readTag(cursor.skipSpace())?.name ?? '')) return head;
  }
  return undefined;
}

function readText(cursor: Cursor, { opener, closer }: Tag): string | undefined {
  const closed = cursor.until(closer);
  if (closed !== undefined || cursor.text.includes(opener, cursor.at)) return closed;
  const other = OTHER_CLOSER.exec(cursor.text.slice(cursor.at))?.[0];
  const text = other && cursor.until(other);
  // The tag that ends the call is left for the caller.
  if (other && !other.includes('parameter')) cursor.at -= other.length;
  return text;
}

function formOf({ attributes }: Tag): Parameter['form'] {
  const type = attributes.get('string') ?? attributes.get('type');
  if (type === undefined) return 'untyped';
  return ['true', 'string', 'str'].includes(type) ? 'string' : 'literal';
}

function toParameter({ key, tag }: Head, written: string): Parameter | undefined {
  const form = formOf(tag);
  if (written.startsWith('<![CDATA[') && written.endsWith(']]>')) return { key, form, text: written.slice(9, -3) };
  // An opening tag inside a value may be part of the text, or the closing tag before it may be missing.
  if (written.includes(tag.opener) || (key === tag.name && XML_ENTITY.test(written))) return undefined;
  // These two forms put a value on lines of its own.
  const hasOwnLines = tag.attributes.has('') || key === tag.name;
  // Of the families that use other tags, some do the same and some mean the line breaks.
  if (!hasOwnLines && /^\r?\n/.test(written) && written.endsWith('\n')) return undefined;
  return { key, form, text: hasOwnLines ? written.replace(/^\r?\n/, '').replace(/\r?\n$/, '') : written };
}

/**
 * Reads the parameters that come next, or returns undefined if none does.
 * With `allowsAnyKey`, the first may be named for an argument that the tool does not have.
 */
export function readParameters(
  cursor: Cursor,
  tool: Tool | undefined,
  allowsAnyKey: boolean,
): Pick<WrittenCall, 'arguments'> | undefined {
  let head = cursor.attempt(() => readHead(cursor, tool, allowsAnyKey));
  if (!head) return undefined;
  const parameters: (Parameter | undefined)[] = [];
  for (; head; head = cursor.attempt(() => readNextHead(cursor, tool))) {
    const text = readText(cursor, head.tag);
    if (text === undefined) {
      cursor.runOut();
      return {};
    }
    parameters.push(toParameter(head, text));
  }
  // A call that stops without a closing tag may have been cut off before further parameters.
  const isClosed = cursor.peek(() => {
    const tag = readTag(cursor.skipSpace());
    return (ONE_ARGUMENT.test(tag?.name ?? '') ? readTag(cursor.skipSpace()) : tag)?.kind === 'closing';
  });
  return isClosed && parameters.every((parameter) => parameter !== undefined) ? { arguments: parameters } : {};
}

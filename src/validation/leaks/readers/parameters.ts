import type { Tool } from '../../../core/tool.ts';
import type { Cursor } from '../cursor.ts';
import type { Parameter, Rest } from '../dialect.ts';
import { endsAfterName } from '../names.ts';
import { readQuotedWord } from './literal.ts';

/** How a dialect writes arguments as XML-style tags. */
export interface ParameterSyntax {
  /** What a parameter begins with. */
  openers: readonly string[];
  /** Reads from after the opener to where the value starts. */
  readHead(cursor: Cursor, opener: string): ParameterHead | undefined;
  /** What may end the call. */
  ends: readonly string[];
  /** The template puts each value on lines of its own. */
  ownLines?: boolean;
}

interface ParameterHead {
  key: string | undefined;
  form: Parameter['form'];
  /** What ends the value. */
  closer: string;
}

/** The last value's closer may be missing, since the end of the call shows where it belonged. */
function readValue(cursor: Cursor, closer: string, { openers, ends }: ParameterSyntax): string | undefined {
  const closed = cursor.until(closer);
  if (closed !== undefined) return closed;
  if (openers.some((opener) => cursor.text.includes(opener, cursor.at))) return undefined;
  for (const end of ends) {
    const value = cursor.until(end);
    if (value === undefined) continue;
    cursor.at -= end.length;
    return value;
  }
  return undefined;
}

function readParameters(cursor: Cursor, syntax: ParameterSyntax): Parameter[] | undefined {
  const parameters: Parameter[] = [];
  // A call that stops after a parameter without its closing tag may have been cut off before further parameters.
  while (!cursor.skipSpace().eat(...syntax.ends)) {
    const opener = cursor.eat(...syntax.openers);
    const head = opener ? syntax.readHead(cursor, opener) : undefined;
    if (!head?.key) return undefined;
    const text = readValue(cursor, head.closer, syntax);
    // An opening tag inside a value is ambiguous: it may be part of the text, or the closing tag before it may be
    // missing.
    if (text === undefined || syntax.openers.some((other) => text.includes(other))) return undefined;
    parameters.push({ key: head.key, form: head.form, text: syntax.ownLines ? withoutOuterBreaks(text) : text });
  }
  return parameters;
}

const withoutOuterBreaks = (text: string): string => text.replace(/^\r?\n/, '').replace(/\r?\n$/, '');

/** Opens the parameters that follow a tool's name. */
export function openParameters(
  cursor: Cursor,
  tools: readonly Tool[],
  name: string | undefined,
  syntax: ParameterSyntax,
): Rest | undefined {
  if (!name) return undefined;
  const opens = cursor.skipSpace().sees(...syntax.openers) || endsAfterName(cursor, tools, name, ...syntax.ends);
  if (!opens) return undefined;
  return () => {
    const parameters = readParameters(cursor, syntax);
    return parameters && [{ name, arguments: parameters }];
  };
}

/** Reads ` key="value"` pairs up to and including `end`. */
export function readAttributes(cursor: Cursor, end: string): Map<string, string> | undefined {
  const attributes = new Map<string, string>();
  while (!cursor.skipSpace().eat(end)) {
    const key = cursor.take(/[a-z]{0,16}/y);
    const value = key && cursor.eat('=') && readQuotedWord(cursor);
    if (!value || attributes.has(key)) return undefined;
    attributes.set(key, value);
  }
  return attributes;
}

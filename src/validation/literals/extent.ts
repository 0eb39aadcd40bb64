// Finds where JSON and Python values end, without parsing them. Repair parses them later.
import type { Cursor } from './cursor.ts';

export const QUOTES = ['"', "'"];
export const OPENERS = ['{', '[', '(', ...QUOTES];

const WORD = /[^"'\n]{0,128}/y;

/** The quote that opens the string at `start`, which in Python may be tripled. */
export function quoteAt(text: string, start: number): string {
  const triple = text.charAt(start).repeat(3);
  return text.startsWith(triple, start) ? triple : text.charAt(start);
}

/** Where the string that opens at `start` ends, or undefined if it never does. */
export function stringEnd(text: string, start: number): number | undefined {
  const quote = quoteAt(text, start);
  const first = quote.charCodeAt(0);
  for (let at = start + quote.length; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === 0x5c) at++;
    else if (code === first && text.startsWith(quote, at)) return at + quote.length;
  }
  return undefined;
}

function groupEnd(text: string, start: number): number | undefined {
  let depth = 0;
  let at: number | undefined = start;
  while (at !== undefined && at < text.length) {
    const character: string = text.charAt(at);
    if (character === '{' || character === '[' || character === '(') depth++;
    else if (character === '}' || character === ']' || character === ')') depth--;
    at = character === '"' || character === "'" ? stringEnd(text, at) : at + 1;
    if (depth === 0) return at;
  }
  return undefined;
}

/** The text of the string or the pair of brackets that comes next. */
export function readGroup(cursor: Cursor): string {
  const { text, at } = cursor;
  const end = groupEnd(text, at);
  if (end === undefined) cursor.runOut();
  else cursor.at = end;
  cursor.atEnd();
  return text.slice(at, cursor.at);
}

/** A name or a key in quotes. */
export function readQuotedWord(cursor: Cursor): string | undefined {
  const quote = cursor.eat(...QUOTES);
  if (!quote) return undefined;
  const word = cursor.take(WORD);
  return cursor.eat(quote) && word;
}

/** Reads items with commas between them, up to and including `closer`. */
export function readItems(cursor: Cursor, closer: string, readItem: () => unknown): boolean {
  while (!cursor.close(closer)) {
    if (!readItem()) return false;
    if (!cursor.skipSpace().eat(',')) return cursor.close(closer);
  }
  return true;
}

/** Whether an object with quoted keys begins here, as opposed to a placeholder such as `{...}`. */
export const opensObject = (cursor: Cursor): boolean =>
  cursor.peek(() => Boolean(cursor.eat('{') && (cursor.skipSpace().sees('}', ...QUOTES) || cursor.atEnd())));

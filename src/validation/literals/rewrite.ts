import { quoteAt, stringEnd } from './extent.ts';

interface Rewrites {
  /** Receives the text between a string's quotes, and returns the new string with its quotes. */
  string?(inside: string, quote: string): string | undefined;
  between?(text: string): string;
}

/**
 * Rewrites a JSON or Python text, with one function for its strings and another for the text between them. A text with
 * an unterminated string is returned unchanged.
 */
export function rewrite(text: string, { string, between = String }: Rewrites): string {
  const quotes = /["']/g;
  let result = '';
  let at = 0;
  for (let found = quotes.exec(text); found; found = quotes.exec(text)) {
    const start = found.index;
    const end = stringEnd(text, start);
    if (end === undefined) return text;
    const quote = quoteAt(text, start);
    result += between(text.slice(at, start));
    result += string?.(text.slice(start + quote.length, end - quote.length), quote) ?? text.slice(start, end);
    at = end;
    quotes.lastIndex = end;
  }
  return result + between(text.slice(at));
}

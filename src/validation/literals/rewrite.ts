import { quoteAt, stringEnd } from '../leaks/readers/literal.ts';

interface Rewrites {
  /** Is given what stands between a string's quotes, and gives the whole string. */
  string?(inside: string, quote: string): string | undefined;
  between?(text: string): string;
}

/** Rewrites the strings of a JSON or Python text apart from what is between them. A string that never ends stays. */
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

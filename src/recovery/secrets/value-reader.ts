// Finds where a value ends in text that may not parse. In doubt a value is taken to be longer, so that none of it shows.
import type { Span } from './span.ts';

const SPACE = /\s*/y;
/** Gemma and Python have quotes of several characters. Inside a JSON string, a quote has backslashes before it. */
const OPENING_QUOTE = /<\|\\?"\|>|<escape>|"""|'''|\\{0,7}["']/y;
/** What follows the end of a string in JSON. After any other quote the model has only failed to escape it. */
const AFTER_STRING = /\s*(?:[,:}\]<`…]|$|\\?["'][^"'\n]{1,80}["']:)/y;
const WORD_END = /[\s"'&;,)]|(?<!\\)\\+["nr]/g;
const PHRASE_END = /["',}\]\n]|(?<!\\)\\+["nr]/g;
/** An unquoted value that is a constant, a type in source code, or the name of a variable. */
const NO_SECRET = /^(?:[Tt]rue|[Ff]alse|null|None|undefined|await|str|[Ss]tring|\$\{?[A-Z_]+\}?)?;?$/;

export function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

/** Finds the first quote from `start` on that is not escaped, in a string that `quote` has opened. */
export function nextQuote(text: string, quote: string, start: number): { at: number; backslashes: number } | undefined {
  const mark = quote.slice(-1);
  for (let at = text.indexOf(mark, start); at >= 0; at = text.indexOf(mark, at + 1)) {
    let backslashes = 0;
    while (text[at - backslashes - 1] === '\\') backslashes++;
    // Each level of nesting doubles the backslashes of an escaped quote, and adds one.
    if ((backslashes + 1) % (2 * quote.length) !== 0) return { at, backslashes };
  }
  return undefined;
}

/** Collects the spans of values. Each method takes the position after a name, and returns the one after its value. */
export class ValueReader {
  readonly spans: Span[] = [];
  readonly #text: string;
  readonly #isJson: boolean;

  constructor(text: string, isJson: boolean) {
    this.#text = text;
    this.#isJson = isJson;
  }

  /** The value of an object's member. Of an object or a list it notes every value, and leaves the keys. */
  member(from: number): number {
    const text = this.#text;
    let depth = 0;
    let at = this.#skipSpace(from);
    do {
      const character = text.charAt(at);
      if (character === '[' || character === '{') depth++;
      else if (character === ']' || character === '}') depth--;
      else if (!/[\s,:]/.test(character)) {
        const count = this.spans.length;
        at = this.#quoted(at, true) ?? Math.max(at + 1, this.#bare(at, PHRASE_END));
        if (depth > 0 && text[this.#skipSpace(at)] === ':') this.spans.length = count;
        continue;
      }
      at++;
    } while (depth > 0 && at < text.length);
    return at;
  }

  /** A value as in a header, YAML, a shell or a query. Unquoted, it is a phrase after a colon and otherwise a word. */
  scalar(from: number): number {
    const start = this.#skipSpace(from);
    return this.#quoted(start, false) ?? this.#bare(start, this.#text[from - 1] === ':' ? PHRASE_END : WORD_END);
  }

  /** The content of an XML element. */
  element(from: number): number {
    const start = this.#skipSpace(from);
    return this.#note(start, this.#indexOf('</', start));
  }

  #skipSpace(at: number): number {
    return at + (matchAt(SPACE, this.#text, at)?.[0].length ?? 0);
  }

  #indexOf(closer: string, start: number): number {
    const at = this.#text.indexOf(closer, start);
    return at < 0 ? this.#text.length : at;
  }

  #note(start: number, end: number, isNumber = false): number {
    const { length } = this.#text.slice(start, end).trimEnd();
    if (length > 0) this.spans.push({ start, end: start + length, isNumber });
    return end;
  }

  #quoted(at: number, isMember: boolean): number | undefined {
    const quote = matchAt(OPENING_QUOTE, this.#text, at)?.[0];
    if (!quote) return undefined;
    const start = at + quote.length;
    const end = /^\\*["']$/.test(quote) ? this.#closingQuote(quote, start, isMember) : this.#indexOf(quote, start);
    this.#note(start, end);
    return this.#text.startsWith(quote, end) ? end + quote.length : end;
  }

  #closingQuote(quote: string, start: number, isMember: boolean): number {
    const text = this.#text;
    for (let found = nextQuote(text, quote, start); found; found = nextQuote(text, quote, found.at + 1)) {
      const { at, backslashes } = found;
      if (!isMember || matchAt(AFTER_STRING, text, at + 1)) return at - Math.min(backslashes, quote.length - 1);
    }
    return text.length;
  }

  #bare(start: number, ending: RegExp): number {
    const end = matchAt(ending, this.#text, start)?.index ?? this.#text.length;
    return NO_SECRET.test(this.#text.slice(start, end).trimEnd()) ? end : this.#note(start, end, this.#isJson);
  }
}

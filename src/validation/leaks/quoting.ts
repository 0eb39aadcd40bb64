const NEWLINE = 0x0a;
const BACKTICK = 0x60;
const TILDE = 0x7e;
const BACKSLASH = 0x5c;
const LESS_THAN = 0x3c;
const GREATER_THAN = 0x3e;
const BAR = 0x7c;
const FENCE_LENGTH = 3;
const CODE_INDENT = 4;

/**
 * A straight quotation mark opens a quotation only after these. Elsewhere it is a closing mark, an apostrophe or
 * inches.
 */
const BEFORE_QUOTATION = [...' \t\n([{:,*'].map((character) => character.charCodeAt(0));

/** Each kind of quotation, by the marks that open and close it. */
const QUOTATIONS = ['""', "''", '“”', '‘’', '«»', '「」'];
const CLOSING_MARKS = new Map(QUOTATIONS.map((marks) => [marks.charCodeAt(0), marks.charCodeAt(1)]));

/** The only characters that change the state while `isMidLine` is true. */
export const QUOTING_MARKS = `\n<\`\\${QUOTATIONS.join('')}`;

/**
 * Elements that show or report their content: HTML's, and those of an agent's summary. The inline ones end at a blank
 * line, in case their tag was only mentioned.
 */
const BLOCK_ELEMENTS = new Set([
  'pre',
  'blockquote',
  'table',
  'textarea',
  'script',
  'details',
  'example',
  'summary',
  'analysis',
]);
const INLINE_ELEMENTS = new Set(['code', 'kbd', 'samp', 'tt', 'q', 'p', 'li', 'td', 'span', 'div']);
const LONGEST_NAME = '/blockquote'.length;

export const isQuotingElement = (name: string): boolean => BLOCK_ELEMENTS.has(name) || INLINE_ELEMENTS.has(name);

const isBlank = (code: number) => code === 0x20 || code === 0x09 || code === 0x0d;

/** A mark and how often it is repeated. */
interface Delimiter {
  code: number;
  length: number;
}

/** Something that quotes its text only if it is closed later. It lapses if it just runs out, as at a blank line. */
export interface Quote extends Delimiter {
  state: 'open' | 'closed' | 'lapsed';
}

/**
 * Tracks, one character at a time, whether text is inside code, a table or a quotation, where a call is only an example.
 */
export class Quoting {
  /** The open code span or quotation. */
  #span?: Quote;
  #fence?: Delimiter & { language: string };
  /** What seemed to close a fence of Markdown or plain text may have opened a fence inside it. The next fence line would close that. */
  #innerFence?: Quote;
  #element?: string;
  /** The letters after a `<`, while they could be an element's name. */
  #tagName?: string;
  #onFenceLine = false;
  /** The line is indented code, a block quote or a row of a table. */
  #shownLine = false;
  /** The backticks or tildes just read. */
  #run?: Delimiter & { opensLine: boolean };
  /** The width of this line's indentation so far, or -1 once the line has text. */
  #indent = 0;
  #inParagraph = false;
  #hasText = false;
  #previous = NEWLINE;

  /** The character just read is the first of its line, apart from indentation. */
  opensLine = false;

  get inBlock(): boolean {
    return this.#fence !== undefined || this.#shownLine || this.#element !== undefined;
  }

  get openQuote(): Quote | undefined {
    return this.#span ?? this.#innerFence;
  }

  get isMidLine(): boolean {
    const readsWord = this.#onFenceLine || this.#tagName !== undefined;
    return this.#indent < 0 && !this.#run && !readsWord && this.#previous !== BACKSLASH;
  }

  read(code: number): void {
    if (this.#run && code !== this.#run.code) this.#endRun(this.#run, code);
    this.opensLine = false;
    if (code === NEWLINE) this.#endLine();
    else if (this.#indent >= 0) this.#readLineStart(code);
    if (this.#onFenceLine && this.#fence && this.#fence.language.length < LONGEST_NAME)
      this.#fence.language += String.fromCharCode(code);
    if (this.#tagName !== undefined) this.#readTagName(this.#tagName, code);
    if (code === LESS_THAN && !this.#fence && !this.#span) this.#tagName = '';

    const escaped = this.#previous === BACKSLASH;
    if (this.#run) this.#run.length++;
    else if (code === BACKTICK ? !escaped || this.#span : code === TILDE && this.opensLine)
      this.#run = { code, length: 1, opensLine: this.opensLine };
    else if (code !== BACKTICK && !escaped) this.#readQuote(code);
    this.#previous = escaped && code === BACKSLASH ? 0 : code;
  }

  end(): void {
    this.read(NEWLINE);
    this.#endSpan('lapsed');
    if (this.#innerFence) this.#innerFence.state = 'lapsed';
  }

  #readTagName(name: string, code: number): void {
    const isWhole = code === GREATER_THAN || isBlank(code);
    const goesOn = (code >= 0x61 && code <= 0x7a) || code === 0x2f;
    this.#tagName = goesOn && name.length < LONGEST_NAME ? name + String.fromCharCode(code) : undefined;
    if (!isWhole) return;
    if (name === `/${this.#element}`) this.#element = undefined;
    else if (isQuotingElement(name) && !BLOCK_ELEMENTS.has(this.#element ?? '')) this.#element = name;
  }

  #readLineStart(code: number): void {
    if (isBlank(code)) {
      this.#indent += code === 0x09 ? CODE_INDENT : 1;
      return;
    }
    const isCode = this.#indent >= CODE_INDENT && this.#hasText && !this.#inParagraph;
    this.#shownLine = isCode || code === GREATER_THAN || code === BAR;
    this.#inParagraph = !isCode;
    this.#indent = -1;
    this.#hasText = true;
    this.opensLine = true;
  }

  #endLine(): void {
    if (this.#indent >= 0) {
      this.#inParagraph = false;
      // Three backticks inside a line are meant as a fence, which a blank line does not end.
      if (this.#span && this.#span.length < FENCE_LENGTH) this.#endSpan('lapsed');
      if (INLINE_ELEMENTS.has(this.#element ?? '')) this.#element = undefined;
    }
    this.#indent = 0;
    this.#onFenceLine = false;
    this.#shownLine = false;
  }

  #endRun(run: Delimiter & { opensLine: boolean }, next: number): void {
    this.#run = undefined;
    if (this.#fence) {
      const endsLine = next === NEWLINE || isBlank(next);
      // Models also close a fence at the end of its last line, or put their call right after it.
      const placed = this.#onFenceLine || next === NEWLINE || (run.opensLine && (endsLine || next === LESS_THAN));
      if (placed && run.code === this.#fence.code && run.length >= this.#fence.length) this.#closeFence(this.#fence);
    } else if (this.#span?.code === run.code && this.#span.length === run.length) this.#endSpan('closed');
    else if (run.opensLine && run.length >= FENCE_LENGTH) this.#openFence(run, next);
    else if (run.code === BACKTICK && !this.inBlock) this.#span ??= { ...run, state: 'open' };
  }

  #openFence(run: Delimiter, next: number): void {
    const closesInner = this.#innerFence !== undefined && (next === NEWLINE || isBlank(next));
    if (this.#innerFence) this.#innerFence.state = closesInner ? 'closed' : 'lapsed';
    this.#innerFence = undefined;
    this.#fence = { ...run, language: closesInner ? 'md ' : '' };
    this.#onFenceLine = true;
    this.#endSpan('lapsed');
  }

  #closeFence(fence: Delimiter & { language: string }): void {
    this.#fence = undefined;
    if (/^(?:(?:markdown|mdx?|te?xt)\b|\s*$)/i.test(fence.language)) this.#innerFence = { ...fence, state: 'open' };
  }

  #readQuote(code: number): void {
    if (this.inBlock) return;
    const closing = CLOSING_MARKS.get(code);
    if (this.#span?.code === code) this.#endSpan('closed');
    else if (closing && (closing !== code || BEFORE_QUOTATION.includes(this.#previous)))
      this.#span ??= { code: closing, length: 1, state: 'open' };
  }

  #endSpan(state: Quote['state']): void {
    if (this.#span) this.#span.state = state;
    this.#span = undefined;
  }
}

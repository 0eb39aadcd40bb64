const NEWLINE = 0x0a;
const BACKTICK = 0x60;
const TILDE = 0x7e;
const BACKSLASH = 0x5c;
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

/** The only characters that change the state while `isMidLine` is true, written for use inside a character class. */
export const QUOTING_MARKS = `\n\`\\\\${QUOTATIONS.join('')}`;

const isBlank = (code: number) => code === 0x20 || code === 0x09 || code === 0x0d;

/** A mark and how often it is repeated. */
interface Delimiter {
  code: number;
  length: number;
}

/**
 * Tracks, one character at a time, whether text is inside Markdown code or a quotation, where a call is only an
 * example.
 */
export class Quoting {
  /** The open code span or quotation. Its text counts as quoted only if it is closed later. */
  #span?: Delimiter;
  #fence?: Delimiter;
  #onFenceLine = false;
  /** The line is indented code or a block quote. */
  #shownLine = false;
  /** The backticks or tildes just read. */
  #run?: Delimiter & { opensLine: boolean };
  /** The width of this line's indentation so far, or -1 once the line has text. */
  #indent = 0;
  #inParagraph = false;
  #hasText = false;
  #previous = NEWLINE;

  /** How many spans have been properly closed. A span that just runs out, as at a blank line, is not counted. */
  closedSpans = 0;
  /** The character just read is the first of its line, apart from indentation. */
  opensLine = false;

  get inBlock(): boolean {
    return this.#fence !== undefined || this.#shownLine;
  }

  get inSpan(): boolean {
    return this.#span !== undefined;
  }

  get isMidLine(): boolean {
    return this.#indent < 0 && !this.#run && this.#previous !== BACKSLASH;
  }

  read(code: number): void {
    if (this.#run && code !== this.#run.code) this.#endRun(this.#run, code);
    this.opensLine = false;
    if (code === NEWLINE) this.#endLine();
    else if (this.#indent >= 0) this.#readLineStart(code);

    const escaped = this.#previous === BACKSLASH;
    if (this.#run) this.#run.length++;
    else if (code === BACKTICK ? !escaped || this.#span : code === TILDE && this.opensLine)
      this.#run = { code, length: 1, opensLine: this.opensLine };
    else if (code !== BACKTICK && !escaped) this.#readQuote(code);
    this.#previous = escaped && code === BACKSLASH ? 0 : code;
  }

  end(): void {
    this.read(NEWLINE);
    this.#span = undefined;
  }

  #readLineStart(code: number): void {
    if (isBlank(code)) {
      this.#indent += code === 0x09 ? CODE_INDENT : 1;
      return;
    }
    const isCode = this.#indent >= CODE_INDENT && this.#hasText && !this.#inParagraph;
    this.#shownLine = isCode || code === 0x3e;
    this.#inParagraph = !isCode;
    this.#indent = -1;
    this.#hasText = true;
    this.opensLine = true;
  }

  #endLine(): void {
    if (this.#indent >= 0) {
      this.#inParagraph = false;
      // Three backticks inside a line are meant as a fence, which a blank line does not end.
      if (this.#span && this.#span.length < FENCE_LENGTH) this.#span = undefined;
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
      const placed = this.#onFenceLine || next === NEWLINE || (run.opensLine && (endsLine || next === 0x3c));
      if (placed && run.code === this.#fence.code && run.length >= this.#fence.length) this.#fence = undefined;
    } else if (this.#span?.code === run.code && this.#span.length === run.length) this.#closeSpan();
    else if (run.opensLine && run.length >= FENCE_LENGTH) {
      this.#fence = run;
      this.#onFenceLine = true;
      this.#span = undefined;
    } else if (run.code === BACKTICK && !this.inBlock) this.#span ??= run;
  }

  #readQuote(code: number): void {
    if (this.inBlock) return;
    const closing = CLOSING_MARKS.get(code);
    if (this.#span?.code === code) this.#closeSpan();
    else if (closing && (closing !== code || BEFORE_QUOTATION.includes(this.#previous)))
      this.#span ??= { code: closing, length: 1 };
  }

  #closeSpan(): void {
    this.#span = undefined;
    this.closedSpans++;
  }
}

import type { ModelRequest } from '../../core/request.ts';
import type { Tool } from '../../core/tool.ts';
import { spend, tryWithin } from '../deadline.ts';
import { Cursor } from './cursor.ts';
import type { WrittenCall } from './dialect.ts';
import { INLINE_STARTS, LINE_STARTS, openMarkup, openMessage, readToEnd } from './markup.ts';
import { QUOTING_MARKS, Quoting } from './quoting.ts';
import { Tokens } from './tokens.ts';

/** A call that was written as text. */
export interface Leak {
  /** The offset in the text, in UTF-16 units. */
  start: number;
  /** It was recognised because the whole message is calls, and not by a marker. */
  wholeMessage: boolean;
  /** The name of the dialect whose markup it uses, if any. */
  dialect?: string;
  /** It is inside reasoning that the server left in the text, and no message follows that reasoning. */
  inReasoning?: true;
}

/** Where a server leaves the reasoning in the text, the message begins after it. */
const REASONING_STARTS = new Tokens(['<think>', '<mm:think>', '[THINK]']);
const REASONING_ENDS = new Tokens(['</think>', '</mm:think>', '[/THINK]']);

/**
 * Undecided text is scanned again on every push up to this length. Beyond it, the next scan waits until the text has
 * grown by an eighth, which keeps the total time linear.
 */
const EAGER_LENGTH = 256;

/** The worst-case cost of scanning. Text shorter than `SHORT` cannot delay other requests, so it needs no deadline. */
const STEPS_PER_CHARACTER = 500;
const SHORT = 4096;

/** Matches a run of characters inside a line that can neither start a quotation nor start markup. */
const PLAIN = new RegExp(`[^${QUOTING_MARKS}${INLINE_STARTS.firstCharacters}]*`, 'y');

/**
 * Finds a call in text that arrives in pieces, in linear time. The result does not depend on where the pieces are cut.
 */
export class LeakDetector {
  /** Empty when nothing can be a leak, which turns detection off. */
  #tools: readonly Tool[];
  readonly #wantsJson: boolean;
  readonly #quoting = new Quoting();
  /** The text from the first undecided position on. `#heldAt` is that position in the whole text. */
  #held = '';
  #heldAt = 0;
  #readAgainAt = 0;
  /** How much text `#quoting` has read. */
  #quotingAt = 0;
  /** Where the message begins. It is cleared once the message has been tested for consisting only of calls. */
  #messageAt?: number;
  #reasoning?: 'open' | 'ended';
  /** The first call inside unfinished reasoning. It counts as a leak only if no message follows the reasoning. */
  #leakInReasoning?: Leak;
  /**
   * For each opening token, how far the last attempt from it read. Occurrences before that are skipped, to stay linear.
   */
  #triedUpTo?: Map<string, number>;
  /**
   * Markup inside an open code span or quotation. If the span is closed later it was only quoted; otherwise it is a
   * leak.
   */
  #leakInOpenSpan?: { leak: Leak; closedSpans: number };
  #leak?: Leak;

  constructor({ tools, toolChoice, wantsJson }: ModelRequest) {
    this.#tools = toolChoice.mode === 'none' ? [] : tools;
    this.#wantsJson = wantsJson;
    if (!wantsJson) this.#messageAt = 0;
  }

  /** The length of the start of the text that is certain not to be part of a leak, and may be sent on. */
  get safe(): number {
    return (this.#leak ?? this.#leakInReasoning ?? this.#leakInOpenSpan?.leak)?.start ?? this.#heldAt;
  }

  push(text: string): void {
    if (this.#tools.length === 0) this.#heldAt += text.length;
    else if (!this.#leak) {
      this.#held += text;
      if (this.#held.length >= this.#readAgainAt) this.#scanInTime(false);
    }
  }

  /** The verdict, once all the text has been pushed. */
  end(): Leak | undefined {
    if (!this.#leak) this.#scanInTime(true);
    this.#quoting.end();
    this.#settleOpenSpan();
    return this.#leak ?? this.#leakInReasoning;
  }

  #scanInTime(final: boolean): void {
    const end = this.#heldAt + this.#held.length;
    const giveUp = () => {
      this.#tools = [];
      this.#held = '';
      this.#heldAt = end;
      this.#leakInOpenSpan = undefined;
      this.#leakInReasoning = undefined;
    };
    if (this.#held.length < SHORT) this.#scan(final);
    else tryWithin(undefined, () => this.#scan(final), giveUp);
  }

  #scan(final: boolean): void {
    const text = this.#held;
    spend(text.length * STEPS_PER_CHARACTER);
    const quoting = this.#quoting;
    let at = 0;
    for (; at < text.length && !this.#leak; at++) {
      const position = this.#heldAt + at;
      if (position === this.#messageAt && !this.#tryMessage(new Cursor(text, at), final)) break;
      const code = text.charCodeAt(at);
      if (position === this.#quotingAt) {
        quoting.read(code);
        this.#quotingAt++;
        this.#settleOpenSpan();
      }
      const starts = quoting.opensLine ? LINE_STARTS : INLINE_STARTS;
      if (!starts.canBeginWith(code)) at += this.#skipPlain(text, at + 1);
      else if (quoting.inBlock || this.#leakInOpenSpan || this.#leak) continue;
      else if (!this.#tryMarkup(new Cursor(text, at), starts, final)) break;
    }
    this.#held = at < text.length ? text.slice(at) : '';
    this.#heldAt += at;
    const { length } = this.#held;
    this.#readAgainAt = length < EAGER_LENGTH ? 0 : length + (length >> 3);
  }

  /**
   * Skips a run of plain characters and returns how many. The last one is not skipped, because `Quoting` needs it to
   * decide whether a quotation may open next.
   */
  #skipPlain(text: string, from: number): number {
    if (!this.#quoting.isMidLine || this.#messageAt !== undefined || this.#leak) return 0;
    PLAIN.lastIndex = from;
    PLAIN.test(text);
    const length = Math.max(PLAIN.lastIndex - from - 1, 0);
    this.#quotingAt += length;
    return length;
  }

  /**
   * Tests whether the message that begins here consists only of calls. Returns false if more text is needed to decide.
   */
  #tryMessage(cursor: Cursor, final: boolean): boolean {
    const start = this.#heldAt + cursor.at;
    const isBlank = cursor.peek(() => cursor.skipSpace().atEnd());
    const opening = this.#wantsJson ? undefined : openMessage(cursor, this.#tools);
    if (cursor.needsMoreText && !final) return false;
    if (!isBlank) this.#leakInReasoning = undefined;
    if (opening) this.#leak = { start, wholeMessage: true, dialect: opening.dialect };
    this.#messageAt = undefined;
    return true;
  }

  /** Tests whether a call or a reasoning tag begins here. Returns false if more text is needed to decide. */
  #tryMarkup(cursor: Cursor, starts: Tokens, final: boolean): boolean {
    const start = this.#heldAt + cursor.at;
    const { inSpan, closedSpans } = this.#quoting;
    const token = starts.seenAt(cursor);
    const watchesReasoning = this.#reasoning === 'open' || (!this.#reasoning && !inSpan);
    const reasoningStart = watchesReasoning && REASONING_STARTS.seenAt(cursor);
    const reasoningEnd = watchesReasoning && REASONING_ENDS.seenAt(cursor);
    const isNew = token !== undefined && start >= (this.#triedUpTo?.get(token) ?? 0);
    const opening = isNew ? openMarkup(cursor, this.#tools) : undefined;
    if (cursor.needsMoreText && !final) return false;

    if (isNew) {
      this.#triedUpTo ??= new Map();
      this.#triedUpTo.set(token, this.#heldAt + cursor.reach);
    }
    if (opening) {
      const leak = { start, wholeMessage: false, dialect: opening.dialect };
      if (inSpan) this.#leakInOpenSpan = { leak, closedSpans };
      else this.#found(leak);
    } else if (reasoningStart) this.#reasoning = 'open';
    else if (reasoningEnd) {
      this.#reasoning = 'ended';
      this.#messageAt = start + reasoningEnd.length;
    }
    return true;
  }

  #found(leak: Leak): void {
    if (this.#reasoning === 'open') this.#leakInReasoning ??= { ...leak, inReasoning: true };
    else this.#leak = leak;
  }

  #settleOpenSpan(): void {
    if (!this.#leakInOpenSpan || this.#quoting.inSpan) return;
    if (this.#quoting.closedSpans === this.#leakInOpenSpan.closedSpans) this.#found(this.#leakInOpenSpan.leak);
    this.#leakInOpenSpan = undefined;
  }
}

export function findLeak(text: string, request: ModelRequest): Leak | undefined {
  const detector = new LeakDetector(request);
  detector.push(text);
  return detector.end();
}

/** Parses the calls of a leak. Returns undefined unless every call is complete and no other text follows them. */
export function readLeak(text: string, leak: Leak, tools: readonly Tool[]): WrittenCall[] | undefined {
  spend((text.length - leak.start) * STEPS_PER_CHARACTER);
  const cursor = new Cursor(text, leak.start);
  return readToEnd(cursor, tools, (leak.wholeMessage ? openMessage : openMarkup)(cursor, tools));
}

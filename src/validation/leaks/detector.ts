import type { ModelRequest } from '../../core/request.ts';
import type { Tool } from '../../core/tool.ts';
import { Cursor } from '../literals/cursor.ts';
import { type Certainty, judgePlacement } from './placement.ts';
import { QUOTING_MARKS, type Quote, Quoting } from './quoting.ts';
import { readAfterName, readCall } from './readers/call.ts';
import { readPassage } from './readers/passage.ts';
import type { WrittenCall } from './written-call.ts';

/** One or more calls that were written as text. */
export interface Leak extends Certainty {
  /** The offset in the text, in UTF-16 units. */
  start: number;
  /** The name in the first call, if it could be read. */
  tool?: string;
  /** The calls, if they are complete, end the message and are the only ones in it. */
  calls?: WrittenCall[];
  /** It is inside reasoning that the server left in the text, and no message follows that reasoning. */
  inReasoning?: true;
}

/** Where a server leaves the reasoning in the text, the message begins after it. */
const REASONING_STARTS = ['<think>', '<mm:think>', '[THINK]'];
const REASONING_TAGS = [...REASONING_STARTS, '</think>', '</mm:think>', '[/THINK]'];

/**
 * Undecided text is scanned again on every push up to this length. Beyond it, the next scan waits until the text has
 * grown by an eighth, which keeps the total time linear.
 */
const EAGER_LENGTH = 256;
/** How much of the text before a call is looked at. */
const CONTEXT_LENGTH = 200;
/** Attempts that find no call may together read the text this many times. After that, what they read is skipped. */
const MAX_READINGS = 3;
const FREE_READING = 4096;

/** Inside a line, a call or its arguments can begin only in one of these ways. */
const INLINE_START = /<(?![\s\d<=])|\[(?![\d[\]])|\{(?![{[$])|\](?:<|$)|=(?:f|$)|\(\w{0,64}(?: ?[=:]| ?$)/y;

const CALL_MARK = 1;
const QUOTING_MARK = 2;
/** For each character, whether it can start a call or a quotation inside a line. Any other is plain, and is skipped. */
const MARKS = new Uint8Array(2 ** 16);
for (const character of QUOTING_MARKS) MARKS[character.charCodeAt(0)] = QUOTING_MARK;
for (const character of '<[]{(=') MARKS[character.charCodeAt(0)] = CALL_MARK;

function mayStartInline(text: string, at: number): boolean {
  if (MARKS[text.charCodeAt(at)] !== CALL_MARK) return false;
  INLINE_START.lastIndex = at;
  return INLINE_START.test(text);
}

/** Each request's latest detector. The stream, the judge, repair and the record all ask about the same text. */
const latestDetectors = new WeakMap<ModelRequest, LeakDetector>();

/**
 * Finds a call in text that arrives in pieces, in linear time. The result does not depend on where the pieces are cut.
 */
export class LeakDetector {
  readonly #request: ModelRequest;
  /** Empty when nothing can be a leak, which turns detection off. */
  readonly #tools: readonly Tool[];
  readonly #quoting = new Quoting();
  #text = '';
  #hasEnded = false;
  /** The text from the first undecided position on. `#heldAt` is that position in the whole text. */
  #held = '';
  #heldAt = 0;
  /** The end of the text before `#held`. */
  #earlier = '';
  #readAgainAt = 0;
  /** How much text `#quoting` has read. */
  #quotingAt = 0;
  #messageAt = 0;
  #isMessageBlank = true;
  /** The message has had something that reads as a call and was let pass. */
  #hasEarlierCalls = false;
  #reasoning?: 'open' | 'ended';
  /** No call is looked for before this position. */
  #skipTo = 0;
  /** How many characters all attempts have read, and the furthest position that one reached. */
  #charactersRead = 0;
  #reach = 0;
  /** The first call inside unfinished reasoning. It counts as a leak only if no message follows the reasoning. */
  #leakInReasoning?: Leak;
  /** A call inside a quote that is still open. It is a leak if the quote is never closed. */
  #quoted?: { leak: Leak; quote: Quote; callEnd: number };
  #leak?: Leak;

  constructor(request: ModelRequest) {
    this.#request = request;
    this.#tools = request.toolChoice.mode === 'none' ? [] : request.tools;
    this.#isMessageBlank = this.#tools.length > 0;
    if (this.#tools.length > 0) latestDetectors.set(request, this);
  }

  /** All the text that has been pushed. */
  get text(): string {
    return this.#text;
  }

  /** The length of the start of the text that is certain not to be part of a leak, and may be sent on. */
  get safe(): number {
    const leak = this.#leak ?? this.#leakInReasoning ?? this.#quoted?.leak;
    return leak?.start ?? (this.#isMessageBlank ? this.#messageAt : this.#heldAt);
  }

  push(text: string): void {
    if (this.#tools.length === 0) {
      this.#heldAt += text.length;
      return;
    }
    this.#text += text;
    if (this.#leak) return;
    this.#held += text;
    if (this.#held.length >= this.#readAgainAt) this.#scan(false);
  }

  /** The verdict, once all the text has been pushed. */
  end(text = ''): Leak | undefined {
    if (this.#tools.length === 0) return undefined;
    if (!this.#hasEnded) {
      this.#text += text;
      this.#held += text;
      this.#scan(true);
      this.#quoting.end();
      this.#settleQuoted();
      this.#hasEnded = true;
    }
    return this.#leak ?? this.#leakInReasoning;
  }

  #scan(isFinal: boolean): void {
    const text = this.#held;
    const quoting = this.#quoting;
    let at = 0;
    for (; at < text.length && !this.#leak; at++) {
      const position = this.#heldAt + at;
      const code = text.charCodeAt(at);
      if (position === this.#quotingAt) {
        quoting.read(code);
        this.#quotingAt++;
        this.#settleQuoted();
      }
      if (position < this.#skipTo || this.#leak) continue;
      const opensMessage = this.#isMessageBlank && /\S/.test(text.charAt(at));
      if (opensMessage || (!quoting.inBlock && !this.#quoted && (quoting.opensLine || mayStartInline(text, at)))) {
        if (!this.#tryAt(new Cursor(text, at), isFinal)) break;
      } else if (quoting.isMidLine && !this.#isMessageBlank) at += this.#skipPlain(text, at + 1);
    }
    this.#earlier += text.slice(Math.max(at - CONTEXT_LENGTH, 0), at);
    if (this.#earlier.length > 4 * CONTEXT_LENGTH) this.#earlier = this.#earlier.slice(-CONTEXT_LENGTH);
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
    let end = from;
    while (end < text.length && MARKS[text.charCodeAt(end)] === 0) end++;
    const length = Math.max(end - from - 1, 0);
    this.#quotingAt += length;
    return length;
  }

  /** The end of the message's text before a position in `#held`. */
  #textBefore(at: number): string {
    if (this.#isMessageBlank) return '';
    const length = Math.min(this.#heldAt + at - this.#messageAt, CONTEXT_LENGTH);
    return at >= length ? this.#held.slice(at - length, at) : (this.#earlier + this.#held.slice(0, at)).slice(-length);
  }

  /** Tests whether a call or a reasoning tag begins here. Returns false if more text is needed to decide. */
  #tryAt(cursor: Cursor, isFinal: boolean): boolean {
    const { at } = cursor;
    const tools = this.#tools;
    const before = () => this.#textBefore(at);
    const watchesReasoning = this.#reasoning === 'open' || (!this.#reasoning && !this.#quoting.openQuote);
    const tag = watchesReasoning ? cursor.eat(...REASONING_TAGS) : undefined;
    const first = tag
      ? undefined
      : (cursor.attempt(() => readCall(cursor, tools)) ?? readAfterName(cursor, tools, before));
    const callEnd = this.#heldAt + cursor.at;
    const passage = first && readPassage(cursor, tools, first, at);
    if (cursor.needsMoreText && !isFinal) return false;

    const certainty = passage && judgePlacement(passage, before(), this.#request);
    const start = this.#isMessageBlank ? this.#messageAt : this.#heldAt + at;
    if (this.#isMessageBlank) this.#leakInReasoning = undefined;
    this.#isMessageBlank = false;
    this.#charactersRead += cursor.reach - at;
    this.#reach = Math.max(this.#reach, this.#heldAt + cursor.reach);
    // What looked like a call that is never closed may have a real one inside it.
    this.#skipTo = this.#heldAt + (cursor.hasUnclosed ? at : cursor.at);
    if (this.#charactersRead > MAX_READINGS * this.#reach + FREE_READING) this.#skipTo = this.#reach;

    if (tag) this.#passReasoningTag(REASONING_STARTS.includes(tag), this.#heldAt + cursor.at);
    if (!passage) return true;
    this.#hasEarlierCalls ||= !certainty;
    if (!certainty) return true;
    const areAll = passage.isComplete && passage.followedBy === 'nothing' && !this.#hasEarlierCalls;
    const calls = areAll ? passage.calls : undefined;
    const leak = { ...certainty, start, tool: passage.calls[0]?.name || undefined, calls };
    const quote = this.#quoting.openQuote;
    if (quote) this.#quoted = { leak, quote, callEnd };
    else this.#found(leak);
    return true;
  }

  #passReasoningTag(opens: boolean, tagEnd: number): void {
    this.#reasoning = opens ? 'open' : 'ended';
    if (opens) return;
    this.#messageAt = tagEnd;
    this.#hasEarlierCalls = false;
    this.#isMessageBlank = true;
  }

  #found(leak: Leak): void {
    if (this.#reasoning === 'open') this.#leakInReasoning ??= { ...leak, inReasoning: true };
    else this.#leak = leak;
  }

  #settleQuoted(): void {
    if (!this.#quoted || this.#quoted.quote.state === 'open') return;
    const { leak, quote, callEnd } = this.#quoted;
    // A fence inside one of the call's values does not close a fence around the call.
    if (quote.state === 'lapsed' || (quote.length > 2 && this.#quotingAt < callEnd)) this.#found(leak);
    this.#quoted = undefined;
  }
}

/** Finds a call in a whole text. A text that has just been searched for this request is not searched again. */
export function findLeak(text: string, request: ModelRequest): Leak | undefined {
  const latest = latestDetectors.get(request);
  return latest?.text === text ? latest.end() : new LeakDetector(request).end(text);
}

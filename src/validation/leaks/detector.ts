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
  /** In UTF-16 units. */
  start: number;
  /** It was found as the whole of the message, not by a marker. */
  wholeMessage: boolean;
  /** Whose markup it is, if it has any. */
  dialect?: string;
  /** It stands in reasoning that the server left in the text, and no message follows. */
  inReasoning?: true;
}

/** Where a server leaves the reasoning in the text, the message begins after it. */
const REASONING_STARTS = new Tokens(['<think>', '<mm:think>', '[THINK]']);
const REASONING_ENDS = new Tokens(['</think>', '</mm:think>', '[/THINK]']);

/** Held text is read again on every push up to this length, and then each time that it has grown by an eighth. */
const EAGER_LENGTH = 256;

/** Reading costs at most this. Less text than `SHORT` cannot hold up other requests. */
const STEPS_PER_CHARACTER = 500;
const SHORT = 4096;

/** Inside a line, a run of characters that neither quote nor begin markup. */
const PLAIN = new RegExp(`[^${QUOTING_MARKS}${INLINE_STARTS.firstCharacters}]*`, 'y');

/** Finds a call in text that arrives in pieces, in time linear in the text. The verdict does not depend on the cuts. */
export class LeakDetector {
  /** None where nothing is a leak. */
  #tools: readonly Tool[];
  readonly #wantsJson: boolean;
  readonly #quoting = new Quoting();
  /** The text from the first place that is undecided, and where that is. */
  #held = '';
  #heldAt = 0;
  #readAgainAt = 0;
  /** How much text `#quoting` has read. */
  #quotingAt = 0;
  /** Where the message begins, until it is known to be more than calls. */
  #messageAt?: number;
  #reasoning?: 'open' | 'ended';
  /** The first call in open reasoning, which is a leak only if no message follows. */
  #draft?: Leak;
  /** For each token, how far the last reading from it got. No text is read twice from the same token. */
  #triedUpTo?: Map<string, number>;
  /** Markup in an open span, which is a leak unless the span is closed. */
  #suspect?: { leak: Leak; closedSpans: number };
  #leak?: Leak;

  constructor({ tools, toolChoice, wantsJson }: ModelRequest) {
    this.#tools = toolChoice.mode === 'none' ? [] : tools;
    this.#wantsJson = wantsJson;
    if (!wantsJson) this.#messageAt = 0;
  }

  /** How much of all the text pushed can no longer be part of a leak. */
  get safe(): number {
    return (this.#leak ?? this.#draft ?? this.#suspect?.leak)?.start ?? this.#heldAt;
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
    this.#settleSuspect();
    return this.#leak ?? this.#draft;
  }

  #scanInTime(final: boolean): void {
    const end = this.#heldAt + this.#held.length;
    const giveUp = () => {
      this.#tools = [];
      this.#held = '';
      this.#heldAt = end;
      this.#suspect = undefined;
      this.#draft = undefined;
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
        this.#settleSuspect();
      }
      const starts = quoting.opensLine ? LINE_STARTS : INLINE_STARTS;
      if (!starts.canBeginWith(code)) at += this.#skipPlain(text, at + 1);
      else if (quoting.inBlock || this.#suspect || this.#leak) continue;
      else if (!this.#tryMarkup(new Cursor(text, at), starts, final)) break;
    }
    this.#held = at < text.length ? text.slice(at) : '';
    this.#heldAt += at;
    const { length } = this.#held;
    this.#readAgainAt = length < EAGER_LENGTH ? 0 : length + (length >> 3);
  }

  /** Passes over plain characters but the last, which says whether a quotation may open after it. Gives their number. */
  #skipPlain(text: string, from: number): number {
    if (!this.#quoting.isMidLine || this.#messageAt !== undefined || this.#leak) return 0;
    PLAIN.lastIndex = from;
    PLAIN.test(text);
    const length = Math.max(PLAIN.lastIndex - from - 1, 0);
    this.#quotingAt += length;
    return length;
  }

  /** Returns false if only more text can tell. */
  #tryMessage(cursor: Cursor, final: boolean): boolean {
    const start = this.#heldAt + cursor.at;
    const isBlank = cursor.peek(() => cursor.skipSpace().atEnd());
    const opening = this.#wantsJson ? undefined : openMessage(cursor, this.#tools);
    if (cursor.starved && !final) return false;
    if (!isBlank) this.#draft = undefined;
    if (opening) this.#leak = { start, wholeMessage: true, dialect: opening.dialect };
    this.#messageAt = undefined;
    return true;
  }

  /** Returns false if only more text can tell. */
  #tryMarkup(cursor: Cursor, starts: Tokens, final: boolean): boolean {
    const start = this.#heldAt + cursor.at;
    const { inSpan, closedSpans } = this.#quoting;
    const token = starts.seenAt(cursor);
    const watchesReasoning = this.#reasoning === 'open' || (!this.#reasoning && !inSpan);
    const reasoningStart = watchesReasoning && REASONING_STARTS.seenAt(cursor);
    const reasoningEnd = watchesReasoning && REASONING_ENDS.seenAt(cursor);
    const isNew = token !== undefined && start >= (this.#triedUpTo?.get(token) ?? 0);
    const opening = isNew ? openMarkup(cursor, this.#tools) : undefined;
    if (cursor.starved && !final) return false;

    if (isNew) {
      this.#triedUpTo ??= new Map();
      this.#triedUpTo.set(token, this.#heldAt + cursor.reach);
    }
    if (opening) {
      const leak = { start, wholeMessage: false, dialect: opening.dialect };
      if (inSpan) this.#suspect = { leak, closedSpans };
      else this.#found(leak);
    } else if (reasoningStart) this.#reasoning = 'open';
    else if (reasoningEnd) {
      this.#reasoning = 'ended';
      this.#messageAt = start + reasoningEnd.length;
    }
    return true;
  }

  #found(leak: Leak): void {
    if (this.#reasoning === 'open') this.#draft ??= { ...leak, inReasoning: true };
    else this.#leak = leak;
  }

  #settleSuspect(): void {
    if (!this.#suspect || this.#quoting.inSpan) return;
    if (this.#quoting.closedSpans === this.#suspect.closedSpans) this.#found(this.#suspect.leak);
    this.#suspect = undefined;
  }
}

export function findLeak(text: string, request: ModelRequest): Leak | undefined {
  const detector = new LeakDetector(request);
  detector.push(text);
  return detector.end();
}

/** The calls that were found in `text`, if each is whole and nothing else follows them. */
export function readLeak(text: string, leak: Leak, tools: readonly Tool[]): WrittenCall[] | undefined {
  spend((text.length - leak.start) * STEPS_PER_CHARACTER);
  const cursor = new Cursor(text, leak.start);
  return readToEnd(cursor, tools, (leak.wholeMessage ? openMessage : openMarkup)(cursor, tools));
}

import type { Frame } from '../core/frame.ts';
import type { ModelRequest } from '../core/request.ts';
import { CompressedBuffer } from './compressed-buffer.ts';
import { TextTracker } from './text-tracker.ts';

/**
 * The buffered part of a rejected attempt that the client may still have: whole frames, then part of one frame's text.
 */
export interface SafePrefix {
  frames: Frame[];
  partial?: { choice: number; text: string };
}

const NONE: readonly Frame[] = [];

/** Decides, for one attempt's stream, which frames go to the client at once and which wait for the verdict. */
export class FrameBuffer {
  readonly #request: ModelRequest;
  readonly #buffersText: (choice: number) => boolean;
  readonly #trackers: TextTracker[] = [];
  /** The buffered frames that came before the first call or ending. */
  #queue: Frame[] = [];
  /** For each frame in the queue, the length of its choice's text up to and including that frame. */
  #textEnds: number[] = [];
  /** How many frames at the start of the queue are known to hold no leaked call. */
  #safeCount = 0;
  /**
   * The tail is everything from the first call or ending on. None of it is released before the verdict, since that
   * would change the order of events. All of its bytes are kept, but only those frames that a rewrite would use.
   */
  #tailBytes?: CompressedBuffer;
  readonly #tailFrames: Frame[] = [];
  #frameBytes = 0;
  /** The stream will be written anew, so the tail's bytes are of no more use. */
  #needsRewrite = false;

  constructor(request: ModelRequest, buffersText: (choice: number) => boolean) {
    this.#request = request;
    this.#buffersText = buffersText;
  }

  /** The number of bytes that the buffer takes in memory. */
  get size(): number {
    return this.#frameBytes + (this.#tailBytes?.size ?? 0);
  }

  /** Adds a frame, and returns the frames that may be sent to the client now. */
  add(frame: Frame): readonly Frame[] {
    const { kind, raw } = frame;
    this.#needsRewrite ||= frame.needsRewrite;
    const tracker = this.#tracker(frame.choice);
    if (kind === 'text') tracker.push(frame.text);
    if (this.#tailBytes || kind === 'call' || kind === 'arguments' || kind === 'ending') {
      this.#tailBytes ??= new CompressedBuffer();
      if (!this.#needsRewrite) this.#tailBytes.add(raw);
      if (kind === 'arguments' || kind === 'ending') return NONE;
      this.#tailFrames.push(frame);
      if (kind !== 'call') this.#frameBytes += raw.length;
      return NONE;
    }
    if (this.#queue.length === 0 && this.#isSafe(frame, tracker.length) && this.#endsRelease(frame)) {
      // Nearly every frame is sent as it comes, and so is spared the queue.
      this.#noteReleased(frame);
      return [frame];
    }
    this.#queue.push(frame);
    this.#textEnds.push(tracker.length);
    this.#frameBytes += raw.length;

    let count = 0;
    for (; this.#isSafeAt(this.#safeCount); this.#safeCount++)
      if (this.#endsRelease(this.#queue[this.#safeCount] as Frame)) count = this.#safeCount + 1;
    return count === 0 ? NONE : this.#release(count);
  }

  /**
   * Returns all that came before the first call or leak. A frame is split where a leak begins in it, so that what the
   * client gets does not depend on how the server divided the text into events.
   */
  safePrefix(): SafePrefix {
    for (const tracker of this.#trackers) tracker?.end();
    let count = 0;
    let at = 0;
    for (; this.#isSafeAt(at); at++) if (this.#triggersRelease(this.#queue[at] as Frame)) count = at + 1;
    const next = this.#queue[at];
    const safeLength = next
      ? this.#tracker(next.choice).safeLength - ((this.#textEnds[at] as number) - next.text.length)
      : 0;
    if (!next || safeLength <= 0) return { frames: this.#queue.slice(0, count) };
    return { frames: this.#queue.slice(0, at), partial: { choice: next.choice, text: next.text.slice(0, safeLength) } };
  }

  /** Returns how many characters of a choice's text have been released to the client. */
  releasedLength(choice: number): number {
    return this.#trackers[choice]?.releasedLength ?? 0;
  }

  /** Returns the buffered frames, from which the rest of the stream can be written anew. */
  frames(): Frame[] {
    return [...this.#queue, ...this.#tailFrames];
  }

  /** Yields the buffered bytes exactly as they came. */
  *bytes(): Generator<Buffer> {
    for (const { raw } of this.#queue) yield raw;
    yield* this.#tailBytes ?? [];
  }

  #tracker(choice: number): TextTracker {
    this.#trackers[choice] ??= new TextTracker(this.#request, this.#buffersText(choice));
    return this.#trackers[choice];
  }

  /** `textEnd` is the length of the choice's text up to and including the frame. */
  #isSafe({ kind, choice }: Frame, textEnd: number): boolean {
    return kind !== 'text' || textEnd <= this.#tracker(choice).safeLength;
  }

  #isSafeAt(at: number): boolean {
    return at < this.#queue.length && this.#isSafe(this.#queue[at] as Frame, this.#textEnds[at] as number);
  }

  /** Whether a safe frame is a reason to send it and all before it. Other frames go out only ahead of such a one. */
  #triggersRelease({ kind, choice, waits }: Frame): boolean {
    return !waits && (kind !== 'text' || this.#tracker(choice).safeLength > 0);
  }

  /** A frame with no bytes shares its event with the next frame, and an event cannot be sent in part. */
  #endsRelease(frame: Frame): boolean {
    return this.#triggersRelease(frame) && frame.raw.length > 0;
  }

  #release(count: number): Frame[] {
    const frames = this.#queue.slice(0, count);
    this.#queue = this.#queue.slice(count);
    this.#textEnds = this.#textEnds.slice(count);
    this.#safeCount -= count;
    for (const frame of frames) {
      this.#frameBytes -= frame.raw.length;
      this.#noteReleased(frame);
    }
    return frames;
  }

  #noteReleased({ kind, choice, text }: Frame): void {
    if (kind === 'text') this.#tracker(choice).releasedLength += text.length;
  }
}

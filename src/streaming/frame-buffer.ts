import type { Frame } from '../core/frame.ts';
import type { ModelRequest } from '../core/request.ts';
import { CompressedBuffer } from './compressed-buffer.ts';
import { TextTracker } from './text-tracker.ts';

/** What the client gets of a rejected attempt beyond what it has: whole frames, then the start of one more. */
export interface Salvage {
  frames: Frame[];
  cut?: { choice: number; text: string };
}

const NONE: readonly Frame[] = [];

/** Decides, for one attempt's stream, which frames go to the client at once and which wait for the verdict. */
export class FrameBuffer {
  readonly #request: ModelRequest;
  readonly #holdsText: (choice: number) => boolean;
  readonly #watches: TextTracker[] = [];
  /** The frames before the first call or ending, each with its choice's length of text after it. */
  #queue: Frame[] = [];
  #textEnds: number[] = [];
  /** How many of them are known to be free of leaks. */
  #safeCount = 0;
  /** From the first call or ending on, order forbids letting anything go. Only frames that could be written anew are kept. */
  #tape?: CompressedBuffer;
  readonly #later: Frame[] = [];
  #frameBytes = 0;

  constructor(request: ModelRequest, holdsText: (choice: number) => boolean) {
    this.#request = request;
    this.#holdsText = holdsText;
  }

  /** The memory that it takes. */
  get size(): number {
    return this.#frameBytes + (this.#tape?.size ?? 0);
  }

  /** Returns the frames that may go now. */
  add(frame: Frame): readonly Frame[] {
    const { kind, raw } = frame;
    const watch = this.#watch(frame.choice);
    if (kind === 'text') watch.push(frame.text);
    if (this.#tape || kind === 'call' || kind === 'arguments' || kind === 'ending') {
      this.#tape ??= new CompressedBuffer();
      this.#tape.add(raw);
      if (kind === 'arguments' || kind === 'ending') return NONE;
      this.#later.push(frame);
      if (kind !== 'call') this.#frameBytes += raw.length;
      return NONE;
    }
    this.#queue.push(frame);
    this.#textEnds.push(watch.length);
    this.#frameBytes += raw.length;

    let count = 0;
    for (; this.#isSafe(this.#safeCount); this.#safeCount++) {
      const safe = this.#queue[this.#safeCount] as Frame;
      // A frame with no bytes shares its event with the next.
      if (this.#goesByItself(safe) && safe.raw.length > 0) count = this.#safeCount + 1;
    }
    return count === 0 ? NONE : this.#release(count);
  }

  /** The text that came before the first call or leak, whole, so that it does not depend on how it was cut. */
  salvage(): Salvage {
    for (const watch of this.#watches) watch?.end();
    let count = 0;
    let at = 0;
    for (; this.#isSafe(at); at++) if (this.#goesByItself(this.#queue[at] as Frame)) count = at + 1;
    const next = this.#queue[at];
    const safeLength = next ? this.#watch(next.choice).safe - ((this.#textEnds[at] as number) - next.text.length) : 0;
    if (!next || safeLength <= 0) return { frames: this.#queue.slice(0, count) };
    return { frames: this.#queue.slice(0, at), cut: { choice: next.choice, text: next.text.slice(0, safeLength) } };
  }

  /** How much of a choice's text has been let go. */
  released(choice: number): number {
    return this.#watches[choice]?.released ?? 0;
  }

  /** What is held, for writing it anew. */
  frames(): Frame[] {
    return [...this.#queue, ...this.#later];
  }

  /** What is held, as it came. */
  *bytes(): Generator<Buffer> {
    for (const { raw } of this.#queue) yield raw;
    yield* this.#tape ?? [];
  }

  #watch(choice: number): TextTracker {
    this.#watches[choice] ??= new TextTracker(this.#request, this.#holdsText(choice));
    return this.#watches[choice];
  }

  #isSafe(at: number): boolean {
    const frame = this.#queue[at];
    return (
      frame !== undefined && (frame.kind !== 'text' || (this.#textEnds[at] as number) <= this.#watch(frame.choice).safe)
    );
  }

  #goesByItself({ kind, choice, waits }: Frame): boolean {
    return !waits && (kind !== 'text' || this.#watch(choice).safe > 0);
  }

  #release(count: number): Frame[] {
    const frames = this.#queue.slice(0, count);
    this.#queue = this.#queue.slice(count);
    this.#textEnds = this.#textEnds.slice(count);
    this.#safeCount -= count;
    for (const { kind, choice, text, raw } of frames) {
      this.#frameBytes -= raw.length;
      if (kind === 'text') this.#watch(choice).released += text.length;
    }
    return frames;
  }
}

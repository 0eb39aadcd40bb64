import type { Frame, StreamEvent } from '../core/frame.ts';
import type { Reply } from '../core/reply.ts';
import type { Fields } from '../util/json/value.ts';
import type { StreamReader } from './protocol.ts';
import { errorInReply, newFrame, readObject } from './wire.ts';

/** What reading any protocol's stream shares. A comment and `[DONE]` are frames with no data. */
export abstract class FrameReader<Wire, Data> implements StreamReader<Wire, Data | undefined> {
  closed = false;
  changed = false;
  #isMalformed = false;

  abstract readonly complete: boolean;
  abstract reply(): Reply<Wire>;
  /** At least one. */
  protected abstract framesOf(event: Fields, source: StreamEvent): Frame<Data | undefined>[];
  /** `[DONE]` has come. */
  protected abstract noteDone(): void;

  read(source: StreamEvent): Frame<Data | undefined>[] {
    this.#isMalformed = false;
    const frames = this.#decode(source);
    for (const frame of frames) frame.needsRewrite = this.#isMalformed;
    (frames.at(-1) as Frame).raw = source.raw;
    return frames;
  }

  /** Notes that the event being read breaks the protocol. */
  markMalformed(): void {
    this.#isMalformed = true;
    this.changed = true;
  }

  #decode(source: StreamEvent): Frame<Data | undefined>[] {
    const { name, data } = source;
    if (data === '') return [newFrame('other', undefined, '', true)];
    if (name === 'error') throw errorInReply(data, true);
    if (!data.startsWith('[DONE]')) return this.framesOf(readObject(data), source);
    this.noteDone();
    return [newFrame('ending', undefined)];
  }
}

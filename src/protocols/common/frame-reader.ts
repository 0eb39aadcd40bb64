import type { Frame, StreamEvent } from '../../core/frame.ts';
import type { Reply } from '../../core/reply.ts';
import type { Fields } from '../../util/json/value.ts';
import type { StreamReader } from '../protocol.ts';
import { StreamDeviations } from './deviations.ts';
import { errorInReply, newFrame, readObject } from './reading.ts';

/** The base of every protocol's stream reader. It turns comments and `[DONE]` into frames that have no data. */
export abstract class FrameReader<Wire, Data> implements StreamReader<Wire, Data | undefined> {
  closed = false;
  protected readonly deviations = new StreamDeviations();

  abstract readonly complete: boolean;
  abstract reply(): Reply<Wire>;
  /** Returns the frames of one event. There must be at least one, since the last frame carries the event's bytes. */
  protected abstract framesOf(event: Fields, source: StreamEvent): Frame<Data | undefined>[];
  /** This is called when the stream has a `[DONE]` event. */
  protected abstract onDoneMarker(): void;

  read(source: StreamEvent): Frame<Data | undefined>[] {
    // Some gateways send `null` between events. It says nothing, and SDKs throw at it.
    if (source.data === 'null') return [];
    this.deviations.isInCurrentEvent = false;
    const frames = this.#decode(source);
    for (const frame of frames) frame.needsRewrite = this.deviations.isInCurrentEvent;
    (frames.at(-1) as Frame).raw = source.raw;
    return frames;
  }

  #decode(source: StreamEvent): Frame<Data | undefined>[] {
    const { name, data } = source;
    if (data === '') return [newFrame('other', undefined, '', true)];
    if (name === 'error') throw errorInReply(data, true);
    if (!data.startsWith('[DONE]')) return this.framesOf(readObject(data), source);
    this.onDoneMarker();
    return [newFrame('ending', undefined)];
  }
}

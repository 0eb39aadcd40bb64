import type { Frame, StreamEvent } from '../../core/frame.ts';
import type { Fields } from '../../util/json/value.ts';
import { FrameReader } from './frame-reader.ts';
import type { PartsWire } from './parts.ts';
import { errorInReply, newFrame } from './reading.ts';

/** A frame's event, and the position in the reply of the part that it belongs to. A comment's frame has no data. */
export type EventData = { event: Fields; part?: number } | undefined;

/** No part has this position, so a writer leaves out an event that is given it. */
const NO_PART = Number.NaN;

/**
 * The base of the Responses and Messages readers. In both protocols each event has a type, which is also its SSE name.
 */
export abstract class TypedEventReader extends FrameReader<PartsWire, NonNullable<EventData>> {
  protected abstract framesOfTyped(event: Fields, source: string): Frame<EventData>[];

  protected framesOf(event: Fields, { name, data }: StreamEvent): Frame<EventData>[] {
    if (event.error && !event.type) throw errorInReply(data, true);
    if (!this.hasValidName(name, event)) this.deviations.noteInEvent('the name of an event differs from its type');
    if (typeof event.type === 'string') return this.framesOfTyped(event, data);
    return name
      ? this.framesOfTyped({ ...event, type: name }, data)
      : this.dropEvent('an event has neither a name nor a type');
  }

  /** Neither protocol has `[DONE]`, but gateways add it, and OpenAI's SDKs stop reading when they see it. */
  protected onDoneMarker(): void {
    if (!this.closed) this.deviations.note('[DONE] comes before the last event');
  }

  protected hasValidName(name: string | undefined, event: Fields): boolean {
    return name === event.type;
  }

  /** Returns the frames for an event that must not reach the client. */
  protected dropEvent(whatIsWrong: string): Frame<EventData>[] {
    this.deviations.noteInEvent(whatIsWrong);
    return [newFrame('other', { event: {}, part: NO_PART }, '', true)];
  }
}

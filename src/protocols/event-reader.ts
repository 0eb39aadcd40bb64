import type { Frame, StreamEvent } from '../core/frame.ts';
import type { Fields } from '../util/json/value.ts';
import { FrameReader } from './frame-reader.ts';
import type { PartsWire } from './parts.ts';
import { errorInReply, newFrame } from './wire.ts';

/** A frame's event, and the position in its reply of the part that it belongs to. A comment has neither. */
export type EventData = { event: Fields; part?: number } | undefined;

/** The position of no part, so that a writer finds no place for the event. */
const NOWHERE = Number.NaN;

/** What reading Responses and reading Messages share: each event has a type, which is also its name. */
export abstract class EventReader extends FrameReader<PartsWire, NonNullable<EventData>> {
  protected abstract framesOfTyped(event: Fields, source: string): Frame<EventData>[];

  protected framesOf(event: Fields, { name, data }: StreamEvent): Frame<EventData>[] {
    if (event.error && !event.type) throw errorInReply(data, true);
    if (!this.isNamedRightly(name, event)) this.markMalformed();
    if (typeof event.type === 'string') return this.framesOfTyped(event, data);
    return name ? this.framesOfTyped({ ...event, type: name }, data) : this.dropped();
  }

  /** It is no part of these protocols, but gateways end with it, and OpenAI's SDKs stop reading there. */
  protected noteDone(): void {
    this.changed ||= !this.closed;
  }

  protected isNamedRightly(name: string | undefined, event: Fields): boolean {
    return name === event.type;
  }

  /** The frames of an event that the client must not get. */
  protected dropped(): Frame<EventData>[] {
    this.markMalformed();
    return [newFrame('other', { event: {}, part: NOWHERE }, '', true)];
  }
}

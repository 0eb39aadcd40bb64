import { unreadable } from '../../core/api-error.ts';
import type { Frame } from '../../core/frame.ts';
import type { Reply } from '../../core/reply.ts';
import { Json, writeJson } from '../../util/json/json.ts';
import { asArray, asObject, type Fields } from '../../util/json/value.ts';
import { type EventData, EventReader } from '../event-reader.ts';
import type { Part, PartsWire } from '../parts.ts';
import { errorInReply, newFrame, spansIn, textOf } from '../wire.ts';
import { isAboutArguments, readItem, readOther } from './item.ts';
import { blankMessage, ITEM_ADDED, ITEM_DONE, partEvents, TEXT_DELTA, textPartAdded } from './item-events.ts';
import { isStored, toReply } from './reply.ts';
import type { ResponsesRequest } from './request.ts';
import { isSameItem, type StreamedItem } from './streamed-item.ts';
import { StreamedOutput } from './streamed-output.ts';

type Frames = Frame<EventData>[];

export class ResponsesReader extends EventReader {
  readonly #request: ResponsesRequest;
  readonly #output = new StreamedOutput(this);
  #envelope: Fields = {};
  #begun = false;
  /** Arguments came for a call that no item has shown since. */
  #awaitsCall = false;

  constructor(request: ResponsesRequest) {
    super();
    this.#request = request;
  }

  get complete(): boolean {
    return this.closed;
  }

  reply(): Reply<PartsWire> {
    this.changed ||= !this.closed || !this.#begun;
    const parts = this.#output.items.map((item) => item.part());
    return toReply(this.#envelope, parts, this.#request, this);
  }

  /** OpenAI's SDKs go by the type alone. */
  protected override isNamedRightly(name: string | undefined, event: Fields): boolean {
    return name === undefined || name === event.type;
  }

  protected framesOfTyped(event: Fields, data: string): Frames {
    if (this.closed && (event.item || event.response || event.delta)) throw unreadable('it goes on after its end');
    switch (event.type) {
      case 'error': {
        const { code, message, param, error } = event;
        throw errorInReply(writeJson(error ? event : { code, message, param }), true);
      }
      case 'response.failed':
        throw errorInReply(writeJson(asObject(event.response).error ?? { message: 'The response failed.' }), true);
      case 'response.created':
      case 'response.queued':
      case 'response.in_progress':
        return this.#progress(event);
      case 'response.completed':
      case 'response.incomplete':
        return this.#end(event, data);
      case ITEM_ADDED:
      case ITEM_DONE: {
        const part = readItem(asObject(event.item), () => Json.read(data).get('item'), this.#request.tools, this);
        return event.type === ITEM_ADDED
          ? this.#begin(event, part)
          : this.#finish(event, part, this.#output.find(event));
      }
      default:
        return this.#grow(event);
    }
  }

  #progress(event: Fields): Frames {
    const response = asObject(event.response);
    const isOpening = event.type === 'response.created';
    // Clients take the output here as their own, so it must not bring what no event did.
    if (asArray(response.output).length > 0 || response.output === null || (isOpening && this.#begun))
      this.markMalformed();
    if (!this.#begun) this.#envelope = response;
    this.#begun ||= isOpening;
    return [newFrame(isOpening ? 'opening' : 'other', { event }, '', true)];
  }

  #begin(event: Fields, part: Part): Frames {
    const known = this.#output.find(event);
    const isRepeat = known && !known.done && known.position === event.output_index && isSameItem(known.added, part);
    return isRepeat ? this.dropped() : [this.#add(event, part).frame];
  }

  #add(event: Fields, part: Part): { item: StreamedItem; frame: Frame<EventData> } {
    const item = this.#output.add(part, event.output_index);
    if (event.output_index !== item.position || !this.#begun) this.markMalformed();
    if (part.call) this.#awaitsCall = false;
    const text = part.kind === 'text' ? part.text : '';
    return { item, frame: newFrame(part.kind, { event, part: item.position }, text, text === '') };
  }

  /** Makes up the events that should have announced an item, since some clients see no other. */
  #adopt(part: Part, index: unknown, events: Fields[]): { item: StreamedItem; frames: Frames } {
    this.markMalformed();
    const { item, frame } = this.#add({ type: ITEM_ADDED, item: part.fields, output_index: index }, part);
    return { item, frames: [frame, ...events.map((event) => this.#grown(item, event))] };
  }

  #grow(event: Fields): Frames {
    const isPlaced = event.output_index != null || event.item_id != null;
    const item = isPlaced ? this.#output.find(event) : this.#output.items.at(-1);
    if (event.type === TEXT_DELTA)
      return item?.added.kind === 'text' ? [this.#grown(item, event)] : this.#adoptText(event);
    if (isAboutArguments(event)) {
      if (item?.added.call && item.added.call.kind !== 'builtin') return [this.#grown(item, event)];
      this.#awaitsCall = true;
      return this.dropped();
    }
    if (!isPlaced && (event.delta === undefined || textOf(event.type).startsWith('response.audio')))
      return [newFrame('other', { event }, '', true)];
    // What the event says comes again with its whole item.
    return item ? [this.#grown(item, event)] : this.dropped();
  }

  #grown(item: StreamedItem, event: Fields): Frame<EventData> {
    return this.#frameIn(item, event, item.grow(event));
  }

  #adoptText(delta: Fields): Frames {
    const message = readOther(blankMessage(delta.item_id ? { id: delta.item_id } : {}));
    return this.#adopt(message, delta.output_index, [textPartAdded(0), delta]).frames;
  }

  #finish(event: Fields, done: Part, known: StreamedItem | undefined): Frames {
    const isKnown = known?.added.kind === done.kind && (!known.done || isSameItem(known.done, done));
    const parts = done.kind === 'text' ? asArray(done.fields.content).map(asObject) : [];
    const blank = parts.length > 0 ? readOther({ ...done.fields, content: [] }) : done;
    const { item, frames } = isKnown
      ? { item: known, frames: [] }
      : this.#adopt(blank, undefined, parts.flatMap(partEvents));
    const frame = this.#frameIn(item, event, item.finish(done));
    frame.waits ||= Boolean(done.fields.encrypted_content);
    return [...frames, frame];
  }

  /** The Agents SDK runs what the closing output holds, so that must be just what was streamed and checked. */
  #end(event: Fields, source: string): Frames {
    const response = asObject(event.response);
    const spanOf = spansIn(() => Json.read(source).at('/response/output'));
    const closing = asArray(response.output).map((item, index) =>
      readItem(asObject(item), () => spanOf(index), this.#request.tools, this),
    );
    const agrees = this.#output.agreesWith(closing);
    this.changed ||= !agrees || response.output === null;
    const matches = agrees ? this.#output.items : this.#output.match(closing);
    const frames = closing.flatMap((part, index) =>
      matches[index]?.done ? [] : this.#finish({ type: ITEM_DONE, item: part.fields }, part, matches[index]),
    );
    if (this.#awaitsCall) throw unreadable('it gives arguments to what is no call');
    this.#envelope = { status: event.type === 'response.incomplete' ? 'incomplete' : 'completed', ...response };
    this.closed = true;
    return [...frames, newFrame('ending', { event })];
  }

  /** Until there is text, a stored response's id is not given out. Nor is sealed reasoning, which is refused without its call. */
  #frameIn({ added: { kind, fields }, position }: StreamedItem, event: Fields, text: string): Frame<EventData> {
    if (event.output_index !== position) this.markMalformed();
    const isSealed = kind === 'reasoning' && (this.#request.encryptsReasoning || Boolean(fields.encrypted_content));
    const waits = isSealed || (kind !== 'text' && isStored(this.#request, this.#envelope));
    return newFrame(kind === 'call' ? 'arguments' : kind, { event, part: position }, text, waits);
  }
}

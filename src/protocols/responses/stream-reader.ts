import { unreadable } from '../../core/api-error.ts';
import type { Frame } from '../../core/frame.ts';
import type { Reply } from '../../core/reply.ts';
import { Json, writeJson } from '../../util/json/json.ts';
import { asArray, asObject } from '../../util/json/value.ts';
import type { Part, PartsWire } from '../common/parts.ts';
import { offersTools } from '../common/provider-tools.ts';
import { errorInReply, newFrame, spansIn, textOf } from '../common/reading.ts';
import { type EventData, TypedEventReader } from '../common/typed-event-reader.ts';
import type { Unchecked } from '../common/unchecked.ts';
import { asUnchecked } from '../common/unchecked.ts';
import { isAboutArguments, readItem, readOther } from './item.ts';
import { blankMessage, ITEM_ADDED, ITEM_DONE, partEvents, TEXT_DELTA, textPartAdded } from './item-events.ts';
import { isStored, toReply } from './reply.ts';
import type { ResponsesRequest } from './request.ts';
import { isSameItem, type StreamedItem } from './streamed-item.ts';
import { StreamedOutput } from './streamed-output.ts';
import type { ResponseObject, ResponsesEvent } from './wire-types.ts';

type Frames = Frame<EventData>[];

export class ResponsesReader extends TypedEventReader {
  readonly #request: ResponsesRequest;
  readonly #output = new StreamedOutput(this.deviations);
  #envelope: Unchecked<ResponseObject> = {};
  #begun = false;
  #hasAudio = false;
  /** With no tools there is no call to wait for. */
  readonly #expectsCalls: boolean;
  /** Arguments came for a call that had not been announced, and no call has been announced since. */
  #hasStrayArguments = false;

  constructor(request: ResponsesRequest) {
    super();
    this.#request = request;
    this.#expectsCalls = offersTools(request);
  }

  get complete(): boolean {
    return this.closed;
  }

  get mayHaveLostCall(): boolean {
    return (
      this.#begun &&
      !this.closed &&
      this.#output.items.every(({ added: { kind } }) => kind === 'text' || kind === 'reasoning')
    );
  }

  reply(): Reply<PartsWire> {
    if (!this.closed || !this.#begun) this.deviations.note('the stream lacks its first or its last event');
    const parts = this.#output.items.map((item) => item.part());
    return toReply(this.#envelope, parts, this.#request, this.deviations, this.#hasAudio);
  }

  /** OpenAI's SDKs read only an event's type, so the event does not need a name. */
  protected override hasValidName(name: string | undefined, event: Unchecked<ResponsesEvent>): boolean {
    return name === undefined || name === event.type;
  }

  protected framesOfTyped(event: Unchecked<ResponsesEvent>, data: string): Frames {
    if (this.closed && (event.item || event.response || event.delta)) throw unreadable('it goes on after its end');
    switch (event.type) {
      case 'error': {
        const { code, message, param, error } = event;
        throw errorInReply(writeJson(error ? event : { code, message, param }), true);
      }
      case 'response.failed':
        throw errorInReply(
          writeJson(asUnchecked<ResponseObject>(event.response).error ?? { message: 'The response failed.' }),
          true,
        );
      case 'response.created':
      case 'response.queued':
      case 'response.in_progress':
        return this.#readProgress(event);
      case 'response.completed':
      case 'response.incomplete':
        return this.#endResponse(event, data);
      case ITEM_ADDED:
      case ITEM_DONE: {
        const part = readItem(
          asObject(event.item),
          () => Json.read(data).get('item'),
          this.#request.tools,
          this.deviations,
        );
        return event.type === ITEM_ADDED
          ? this.#beginItem(event, part)
          : this.#finishItem(event, part, this.#output.find(event));
      }
      default:
        return this.#continueItem(event);
    }
  }

  #readProgress(event: Unchecked<ResponsesEvent>): Frames {
    const response = asUnchecked<ResponseObject>(event.response);
    const isOpening = event.type === 'response.created';
    // Clients adopt the output in these events, so an item in it would reach them unchecked.
    if (asArray(response.output).length > 0 || response.output === null || (isOpening && this.#begun))
      this.deviations.noteInEvent('response.created is repeated, or an early output is not an empty list');
    if (!this.#begun) this.#envelope = response;
    this.#begun ||= isOpening;
    return [newFrame(isOpening ? 'opening' : 'other', { event }, '', true)];
  }

  #beginItem(event: Unchecked<ResponsesEvent>, part: Part): Frames {
    const known = this.#output.find(event);
    const isRepeat = known && !known.done && known.position === event.output_index && isSameItem(known.added, part);
    return isRepeat ? this.dropEvent('an item is announced twice') : [this.#addItem(event, part).frame];
  }

  #addItem(event: Unchecked<ResponsesEvent>, part: Part): { item: StreamedItem; frame: Frame<EventData> } {
    const item = this.#output.add(part, event.output_index);
    if (event.output_index !== item.position || !this.#begun)
      this.deviations.noteInEvent('an item begins under the wrong index, or before response.created');
    if (part.call) this.#hasStrayArguments = false;
    const text = part.kind === 'text' ? part.text : '';
    return { item, frame: newFrame(part.kind, { event, part: item.position }, text, text === '') };
  }

  /** Makes the events that should have announced an item, since some clients miss an item that lacks them. */
  #announceItem(
    part: Part,
    index: unknown,
    events: Unchecked<ResponsesEvent>[],
  ): { item: StreamedItem; frames: Frames } {
    this.deviations.noteInEvent('an item was never announced');
    const { item, frame } = this.#addItem({ type: ITEM_ADDED, item: part.fields, output_index: index }, part);
    return { item, frames: [frame, ...events.map((event) => this.#applyToItem(item, event))] };
  }

  #continueItem(event: Unchecked<ResponsesEvent>): Frames {
    const namesItem = event.output_index != null || event.item_id != null;
    const item = namesItem ? this.#output.find(event) : this.#output.items.at(-1);
    if (event.type === TEXT_DELTA)
      return item?.added.kind === 'text' ? [this.#applyToItem(item, event)] : this.#announceMessage(event);
    if (isAboutArguments(event)) {
      const isServerStep = item?.added.kind === 'other' && item.added.fields.type === 'custom_tool_call';
      if (item && (isServerStep || (item.added.call && item.added.call.kind !== 'builtin')))
        return [this.#applyToItem(item, event)];
      this.#hasStrayArguments = true;
      return this.dropEvent('arguments come for an item that is not a call');
    }
    const isAudio = textOf(event.type).startsWith('response.audio');
    this.#hasAudio ||= isAudio;
    if (!namesItem && (event.delta === undefined || isAudio)) return [newFrame('other', { event }, '', true)];
    // Dropping the event loses nothing, because its content comes again when its item is done.
    return item ? [this.#applyToItem(item, event)] : this.dropEvent('an event belongs to no item');
  }

  #applyToItem(item: StreamedItem, event: Unchecked<ResponsesEvent>): Frame<EventData> {
    return this.#itemFrame(item, event, item.applyEvent(event));
  }

  #announceMessage(delta: Unchecked<ResponsesEvent>): Frames {
    const message = readOther(blankMessage(delta.item_id ? { id: delta.item_id } : {}));
    return this.#announceItem(message, delta.output_index, [textPartAdded(0), delta]).frames;
  }

  #finishItem(event: Unchecked<ResponsesEvent>, done: Part, known: StreamedItem | undefined): Frames {
    const isKnown = known?.added.kind === done.kind && (!known.done || isSameItem(known.done, done));
    const parts = done.kind === 'text' ? asArray(done.fields.content).map(asObject) : [];
    const blank = parts.length > 0 ? readOther({ ...done.fields, content: [] }) : done;
    const { item, frames } = isKnown
      ? { item: known, frames: [] }
      : this.#announceItem(blank, undefined, parts.flatMap(partEvents));
    const frame = this.#itemFrame(item, event, item.finish(done));
    frame.waits ||= this.#expectsCalls && Boolean(done.fields.encrypted_content);
    return [...frames, frame];
  }

  /**
   * The Agents SDK runs the calls in the final output, so that output must be exactly what was streamed and checked.
   */
  #endResponse(event: Unchecked<ResponsesEvent>, source: string): Frames {
    const response = asUnchecked<ResponseObject>(event.response);
    const spanOf = spansIn(() => Json.read(source).at('/response/output'));
    const finalItems = asArray(response.output).map((item, index) =>
      readItem(asObject(item), () => spanOf(index), this.#request.tools, this.deviations),
    );
    const agrees = this.#output.agreesWith(finalItems);
    if (!agrees || response.output === null) this.deviations.note('the final output differs from what was streamed');
    const matches = agrees ? this.#output.items : this.#output.match(finalItems);
    const frames = finalItems.flatMap((part, index) =>
      matches[index]?.done ? [] : this.#finishItem({ type: ITEM_DONE, item: part.fields }, part, matches[index]),
    );
    if (this.#hasStrayArguments) throw unreadable('it gives arguments to what is no call');
    this.#envelope = { status: event.type === 'response.incomplete' ? 'incomplete' : 'completed', ...response };
    this.closed = true;
    return [...frames, newFrame('ending', { event })];
  }

  /**
   * Two kinds of frame wait. In a stored response, all but text waits, because sending it would give out the response's
   * id, and no retry is possible after that. Encrypted reasoning waits because servers refuse it without its call.
   */
  #itemFrame(
    { added: { kind, fields }, position }: StreamedItem,
    event: Unchecked<ResponsesEvent>,
    text: string,
  ): Frame<EventData> {
    if (event.output_index !== position) this.deviations.noteInEvent('an event has the wrong output_index');
    const isEncrypted = kind === 'reasoning' && (this.#request.encryptsReasoning || Boolean(fields.encrypted_content));
    const waits = this.#expectsCalls && (isEncrypted || (kind !== 'text' && isStored(this.#request, this.#envelope)));
    return newFrame(kind === 'call' ? 'arguments' : kind, { event, part: position }, text, waits);
  }
}

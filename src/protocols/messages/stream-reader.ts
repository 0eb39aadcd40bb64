import { unreadable } from '../../core/api-error.ts';
import type { Frame } from '../../core/frame.ts';
import type { Reply } from '../../core/reply.ts';
import { Json } from '../../util/json/json.ts';
import { asArray, asObject, type Fields } from '../../util/json/value.ts';
import { type EventData, EventReader } from '../event-reader.ts';
import type { PartsWire } from '../parts.ts';
import type { WireRequest } from '../protocol.ts';
import { errorInReply, newFrame, type Span, textOf } from '../wire.ts';
import { isCut, toReply } from './reply.ts';
import { StreamedBlock } from './streamed-block.ts';

export class MessagesReader extends EventReader {
  readonly #request: WireRequest;
  readonly #blocks: StreamedBlock[] = [];
  readonly #byIndex = new Map<unknown, StreamedBlock>();
  #envelope?: Fields;
  #deltas = 0;

  constructor(request: WireRequest) {
    super();
    this.#request = request;
  }

  get complete(): boolean {
    return this.#envelope !== undefined && (this.closed || Boolean(this.#envelope.stop_reason));
  }

  reply(): Reply<PartsWire> {
    this.changed ||= !this.closed;
    const parts = this.#blocks.map((block) => block.part(this.#request.tools));
    return toReply(this.#envelope ?? {}, parts, this.#request, this);
  }

  protected framesOfTyped(event: Fields, data: string): Frame<EventData>[] {
    switch (event.type) {
      case 'error':
        throw errorInReply(data, true);
      case 'message_start':
        return this.#start(event, data);
      case 'content_block_start':
        return [this.#startBlock(event, () => Json.read(data).get('content_block'))];
      case 'content_block_delta':
      case 'content_block_stop':
        return [this.#inBlock(event)];
      case 'message_delta':
        this.#update(event);
        return [newFrame('ending', { event })];
      case 'message_stop':
        // Clients take the message as it stands here.
        if (this.#deltas === 0) this.changed = true;
        this.closed = true;
        return [newFrame('ending', { event })];
      default:
        return [newFrame('other', { event }, '', true)];
    }
  }

  /** A message may begin with whole blocks, which are then given their own events. */
  #start(event: Fields, source: string): Frame<EventData>[] {
    if (this.#envelope && this.#blocks.length === 0) return this.dropped();
    if (this.#envelope) throw unreadable('it begins twice');
    const message = asObject(event.message);
    this.#envelope = message;
    const blocks = asArray(message.content).flatMap((block, index) => {
      this.markMalformed();
      const start = { type: 'content_block_start', index, content_block: block };
      return [
        this.#startBlock(start, () => Json.read(source).at(`/message/content/${index}`)),
        this.#inBlock({ type: 'content_block_stop', index }),
      ];
    });
    return [newFrame('opening', { event: { ...event, message: { ...message, content: [] } } }, '', true), ...blocks];
  }

  #update({ delta, usage }: Fields): void {
    this.#deltas++;
    if (!usage) this.changed = true;
    // Content here would reach clients that lay the delta over the message.
    const { content, ...fields } = asObject(delta);
    if (content) this.changed = true;
    const counts = Object.entries(asObject(usage)).filter(([, count]) => count !== null);
    const before = this.#envelope ?? {};
    // A second stop reason must not hide that the reply was cut.
    const reason = isCut(before.stop_reason) ? before.stop_reason : (fields.stop_reason ?? before.stop_reason);
    this.#envelope = {
      ...before,
      ...fields,
      stop_reason: reason,
      usage: { ...asObject(before.usage), ...Object.fromEntries(counts) },
    };
  }

  #startBlock(event: Fields, span: Span): Frame<EventData> {
    if (!this.#envelope) throw unreadable('a block comes before message_start');
    const fields = asObject(event.content_block);
    const block = new StreamedBlock(this.#blocks.length, fields, span, this);
    // At a gap in the indexes the Anthropic SDK silently empties a call's input.
    if (event.index !== block.position || this.#deltas > 0) this.markMalformed();
    this.#blocks.push(block);
    this.#byIndex.set(event.index, block);
    const text = block.kind === 'text' ? textOf(fields.text) : '';
    return newFrame(block.kind, { event, part: block.position }, text, text === '');
  }

  #inBlock(event: Fields): Frame<EventData> {
    const block = this.#byIndex.get(event.index);
    if (!block) throw unreadable('it goes on with a block that never began');
    if (block.stopped || this.#deltas > 0) this.changed = true;
    const stops = event.type === 'content_block_stop';
    block.stopped ||= stops;
    const text = stops ? '' : block.grow(asObject(event.delta));
    return newFrame(block.kind === 'call' ? 'arguments' : block.kind, { event, part: block.position }, text);
  }
}

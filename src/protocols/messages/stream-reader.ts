import { unreadable } from '../../core/api-error.ts';
import type { Frame } from '../../core/frame.ts';
import type { Reply } from '../../core/reply.ts';
import { Json } from '../../util/json/json.ts';
import { asArray, asObject } from '../../util/json/value.ts';
import { isCut, NO_REASON } from '../common/finish.ts';
import type { PartsWire } from '../common/parts.ts';
import { errorInReply, newFrame, type Span, textOf } from '../common/reading.ts';
import { type EventData, TypedEventReader } from '../common/typed-event-reader.ts';
import type { Unchecked } from '../common/unchecked.ts';
import { asUnchecked } from '../common/unchecked.ts';
import type { WireRequest } from '../protocol.ts';
import { toReply } from './reply.ts';
import { StreamedBlock } from './streamed-block.ts';
import type { ContentBlock, Message, MessagesEvent } from './wire-types.ts';

export class MessagesReader extends TypedEventReader {
  readonly #request: WireRequest;
  readonly #blocks: StreamedBlock[] = [];
  readonly #byIndex = new Map<unknown, StreamedBlock>();
  #envelope?: Unchecked<Message>;
  #messageDeltas = 0;

  constructor(request: WireRequest) {
    super();
    this.#request = request;
  }

  get complete(): boolean {
    return this.#envelope !== undefined && (this.closed || Boolean(this.#envelope.stop_reason));
  }

  get mayHaveLostCall(): boolean {
    return (
      this.#envelope !== undefined &&
      !this.complete &&
      this.#blocks.every(({ kind }) => kind === 'text' || kind === 'reasoning')
    );
  }

  reply(): Reply<PartsWire> {
    if (!this.closed) this.deviations.note('the stream lacks message_stop');
    const parts = this.#blocks.map((block) => block.part(this.#request.tools));
    const last = this.#blocks.at(-1);
    const reason = textOf(this.#envelope?.stop_reason);
    // A call with no input takes no arguments only if the stream says that the call is over.
    const stopsAfterName = last?.isOnlyAName && (reason === '' || (!last.stopped && reason === 'end_turn'));
    return toReply(this.#envelope ?? {}, parts, this.#request, this.deviations, stopsAfterName ? NO_REASON : reason);
  }

  protected framesOfTyped(event: Unchecked<MessagesEvent>, data: string): Frame<EventData>[] {
    switch (event.type) {
      case 'error':
        throw errorInReply(data, true);
      case 'message_start':
        return this.#startMessage(event, data);
      case 'content_block_start':
        return [this.#startBlock(event, () => Json.read(data).get('content_block'))];
      case 'content_block_delta':
      case 'content_block_stop':
        return [this.#continueBlock(event)];
      case 'message_delta':
        this.#applyMessageDelta(event);
        return [newFrame('ending', { event })];
      case 'message_stop':
        // Clients take the message as final here, so they would miss a stop reason that came later.
        if (this.#messageDeltas === 0) this.deviations.note('message_stop comes before any message_delta');
        this.closed = true;
        return [newFrame('ending', { event })];
      default:
        return [newFrame('other', { event }, '', true)];
    }
  }

  /**
   * Some servers put whole blocks in `message_start`. Each is given its own events, so that it is checked like any
   * other.
   */
  #startMessage(event: Unchecked<MessagesEvent>, source: string): Frame<EventData>[] {
    if (this.#envelope && this.#blocks.length === 0) return this.dropEvent('message_start is repeated');
    if (this.#envelope) throw unreadable('it begins twice');
    const message = asUnchecked<Message>(event.message);
    this.#envelope = message;
    const blocks = asArray(message.content).flatMap((block, index) => {
      this.deviations.noteInEvent('message_start already holds blocks');
      const start = { type: 'content_block_start', index, content_block: block };
      return [
        this.#startBlock(start, () => Json.read(source).at(`/message/content/${index}`)),
        this.#continueBlock({ type: 'content_block_stop', index }),
      ];
    });
    return [newFrame('opening', { event: { ...event, message: { ...message, content: [] } } }, '', true), ...blocks];
  }

  #applyMessageDelta({ delta, usage }: Unchecked<MessagesEvent>): void {
    this.#messageDeltas++;
    if (!usage) this.deviations.note('message_delta has no usage');
    // Some clients merge this delta into the message, so content in it would reach them unchecked.
    const { content, ...fields } = asUnchecked<Message>(delta);
    if (content) this.deviations.note('message_delta holds content');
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

  #startBlock(event: Unchecked<MessagesEvent>, span: Span): Frame<EventData> {
    if (!this.#envelope) throw unreadable('a block comes before message_start');
    const fields = asUnchecked<ContentBlock>(event.content_block);
    const block = new StreamedBlock(this.#blocks.length, fields, span, this.deviations);
    // If the indexes have a gap, the Anthropic SDK silently empties a call's input.
    if (event.index !== block.position || this.#messageDeltas > 0)
      this.deviations.noteInEvent('a block begins under the wrong index, or after message_delta');
    this.#blocks.push(block);
    this.#byIndex.set(event.index, block);
    const text = block.kind === 'text' ? textOf(fields.text) : '';
    return newFrame(block.kind, { event, part: block.position }, text, text === '');
  }

  /** Some servers count a call's pieces, and not the blocks, in `index`. */
  #callUnderNewIndex({ type, delta }: Unchecked<MessagesEvent>): StreamedBlock | undefined {
    const last = this.#blocks.at(-1);
    const fitsCall = type === 'content_block_stop' || asObject(delta).type === 'input_json_delta';
    if (!fitsCall || last?.kind !== 'call' || last.stopped) return undefined;
    this.deviations.note('a call goes on under a new index');
    return last;
  }

  #continueBlock(event: Unchecked<MessagesEvent>): Frame<EventData> {
    const block = this.#byIndex.get(event.index) ?? this.#callUnderNewIndex(event);
    if (!block) throw unreadable('it goes on with a block that never began');
    if (block.stopped || this.#messageDeltas > 0) this.deviations.note('a block goes on after its end');
    const stops = event.type === 'content_block_stop';
    block.stopped ||= stops;
    const text = stops ? '' : block.applyDelta(asObject(event.delta));
    return newFrame(block.kind === 'call' ? 'arguments' : block.kind, { event, part: block.position }, text);
  }
}

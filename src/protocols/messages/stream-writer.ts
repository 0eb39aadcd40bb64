import type { ErrorFields } from '../../core/api-error.ts';
import type { Frame } from '../../core/frame.ts';
import type { Call, Reply } from '../../core/reply.ts';
import { asObject, type Fields } from '../../util/json/value.ts';
import type { EventData } from '../event-reader.ts';
import type { PartsWire } from '../parts.ts';
import type { StreamWriter, WireRequest } from '../protocol.ts';
import { COMMENT, namedEvent } from '../sse.ts';
import { writeBlock } from './block.ts';
import { errorBody } from './errors.ts';
import { messageFields, stopReason } from './reply.ts';

interface OpenBlock {
  index: number;
  isText: boolean;
}

const start = (index: number, block: Fields) =>
  namedEvent({ type: 'content_block_start', index, content_block: block });
const grow = (index: number, delta: Fields) => namedEvent({ type: 'content_block_delta', index, delta });
const stop = (index: number) => namedEvent({ type: 'content_block_stop', index });

export class MessagesWriter implements StreamWriter<PartsWire, EventData> {
  verbatim = true;
  readonly #model: string;
  #begun = false;
  #isRetry = false;
  #blocks = 0;
  /** By their position in the current attempt. */
  readonly #open = new Map<number, OpenBlock>();

  constructor({ model }: WireRequest) {
    this.#model = model;
  }

  edit(): void {
    this.verbatim = false;
  }

  frame({ kind, raw, data }: Frame<EventData>): Buffer | string {
    if (!data) return raw;
    // A retry's thinking is signed over feedback that the client never saw.
    if ((kind === 'reasoning' && this.#isRetry) || (kind === 'opening' && this.#begun)) return '';
    const { event, part } = data;
    this.#begun ||= kind === 'opening';
    if (part === undefined) return this.verbatim ? raw : namedEvent(event);

    if (event.type === 'content_block_start') this.#open.set(part, { index: this.#blocks++, isText: kind === 'text' });
    const block = this.#open.get(part);
    if (event.type === 'content_block_stop') this.#open.delete(part);
    if (this.verbatim) return raw;
    return block ? namedEvent({ ...event, index: block.index }) : '';
  }

  open(reply: Reply<PartsWire>): string {
    if (this.#begun) return '';
    this.#begun = true;
    return namedEvent({
      type: 'message_start',
      message: { ...messageFields(reply, this.#model), content: [], stop_reason: null },
    });
  }

  text(_choice: number, text: string): string {
    const open = [...this.#open.values()].findLast(({ isText }) => isText);
    const delta = { type: 'text_delta', text };
    if (open) return (text && grow(open.index, delta)) + this.#close(({ isText }) => isText);
    // Anthropic would refuse a blank block on the client's next turn.
    return /\S/.test(text) ? this.#wholeBlock(writeBlock.text(''), delta) : '';
  }

  call(_choice: number, call: Call): string {
    const block = writeBlock.call({ ...call, arguments: '{}' });
    return this.#wholeBlock(block, { type: 'input_json_delta', partial_json: call.arguments });
  }

  abandon(): string {
    this.edit();
    this.#isRetry = true;
    return this.#close();
  }

  end(reply: Reply<PartsWire>): string {
    const { stop_sequence, stop_details, container, context_management, usage } = messageFields(reply, this.#model);
    const delta = { stop_reason: stopReason(reply), stop_sequence, stop_details, container };
    // The whole usage goes here, where it overwrites what message_start said of the first attempt.
    const ending = namedEvent({ type: 'message_delta', delta, context_management, usage: asObject(usage) });
    return this.#close() + ending + namedEvent({ type: 'message_stop' });
  }

  keepAlive(): string {
    return COMMENT;
  }

  error(error: ErrorFields): string {
    return namedEvent(errorBody(error));
  }

  #wholeBlock(block: Fields, delta: Fields): string {
    const index = this.#blocks++;
    return start(index, block) + grow(index, delta) + stop(index);
  }

  #close(which = (_block: OpenBlock) => true): string {
    const closing = [...this.#open].filter(([, block]) => which(block));
    for (const [part] of closing) this.#open.delete(part);
    return closing.map(([, { index }]) => stop(index)).join('');
  }
}

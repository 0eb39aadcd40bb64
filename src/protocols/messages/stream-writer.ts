import type { ErrorFields } from '../../core/api-error.ts';
import type { Frame } from '../../core/frame.ts';
import type { Call, Reply } from '../../core/reply.ts';
import { asObject } from '../../util/json/value.ts';
import type { PartsWire } from '../common/parts.ts';
import type { EventData } from '../common/typed-event-reader.ts';
import type { Unchecked } from '../common/unchecked.ts';
import type { StreamWriter, WireRequest, Withheld } from '../protocol.ts';
import { KEEP_ALIVE_COMMENT, namedEvent } from '../sse/write-event.ts';
import { writeBlock } from './block.ts';
import { errorBody } from './errors.ts';
import { messageFields, stopReason } from './reply.ts';
import type { BlockDelta, ContentBlock, Message, MessagesEvent } from './wire-types.ts';

interface OpenBlock {
  index: number;
  isText: boolean;
}

/** At one keep-alive in ten seconds this is three minutes. Qwen Code gives up after four. */
const PINGS_BEFORE_PROGRESS = 18;

const writeEvent = (event: Unchecked<MessagesEvent>) => namedEvent(event);
const blockStart = (index: number, block: Unchecked<ContentBlock>) =>
  writeEvent({ type: 'content_block_start', index, content_block: block });
const blockDelta = (index: number, delta: BlockDelta) => writeEvent({ type: 'content_block_delta', index, delta });
const blockStop = (index: number) => writeEvent({ type: 'content_block_stop', index });

/** Writes a Messages stream, with one `message_start` and with blocks that are numbered without gaps. */
export class MessagesWriter implements StreamWriter<PartsWire, EventData> {
  verbatim = true;
  readonly #model: string;
  #begun = false;
  #isRetry = false;
  #blocksSent = 0;
  #pingsInARow = 0;
  /** The blocks that the client has open, keyed by their position in the current attempt. */
  readonly #openBlocks = new Map<number, OpenBlock>();

  constructor({ model }: WireRequest) {
    this.#model = model;
  }

  startRewriting(): void {
    this.verbatim = false;
  }

  frame({ kind, raw, data }: Frame<EventData>): Buffer | string {
    if (!data) return raw;
    // A retry's thinking is left out. Its signature covers feedback that the client never saw, so it cannot be sent
    // back.
    if ((kind === 'reasoning' && this.#isRetry) || (kind === 'opening' && this.#begun)) return '';
    const { event, part } = data;
    this.#begun ||= kind === 'opening';
    if (event.type !== 'ping') this.#pingsInARow = 0;
    if (part === undefined) return this.verbatim ? raw : namedEvent(event);

    if (event.type === 'content_block_start')
      this.#openBlocks.set(part, { index: this.#blocksSent++, isText: kind === 'text' });
    const block = this.#openBlocks.get(part);
    if (event.type === 'content_block_stop') this.#openBlocks.delete(part);
    if (this.verbatim) return raw;
    return block ? writeEvent({ ...event, index: block.index }) : '';
  }

  open(reply: Reply<PartsWire>): string {
    return this.#begin(messageFields(reply.wire.envelope, reply.usageFields, this.#model));
  }

  text(_choice: number, text: string): string {
    const open = this.#openText();
    const delta: BlockDelta = { type: 'text_delta', text };
    if (open) return (text && blockDelta(open.index, delta)) + this.#close(({ isText }) => isText);
    // Anthropic would refuse a blank block on the client's next turn.
    return /\S/.test(text) ? this.#wholeBlock(writeBlock.text(''), delta) : '';
  }

  call(_choice: number, call: Call): string {
    const block = writeBlock.call({ ...call, arguments: '{}' });
    return this.#wholeBlock(block, { type: 'input_json_delta', partial_json: call.arguments });
  }

  closeRejectedAttempt(): string {
    this.startRewriting();
    this.#isRetry = true;
    return this.#close();
  }

  end(reply: Reply<PartsWire>): string {
    const { stop_sequence, stop_details, container, context_management, usage } = messageFields(
      reply.wire.envelope,
      reply.usageFields,
      this.#model,
    );
    const delta = { stop_reason: stopReason(reply), stop_sequence, stop_details, container };
    // The complete usage is sent here, because it overwrites the first attempt's counts in message_start.
    const ending = writeEvent({ type: 'message_delta', delta, context_management, usage: asObject(usage) });
    return this.#close() + ending + writeEvent({ type: 'message_stop' });
  }

  /**
   * Anthropic's SDK hides pings, so a client that watches the SDK's events needs another event. An empty piece of text
   * serves while a text block is open. Otherwise only a `message_delta` can be sent without adding a block. Clients may
   * count the usage again at each one, so it is sent only when pings would soon not be enough.
   */
  keepAlive(opening: Frame<EventData> | undefined, { isRetrying }: Withheld<EventData>): string {
    if (!opening && !isRetrying) return KEEP_ALIVE_COMMENT;
    const open = this.#openText();
    if (open) return blockDelta(open.index, { type: 'text_delta', text: '' });
    if (++this.#pingsInARow < PINGS_BEFORE_PROGRESS) return writeEvent({ type: 'ping' });

    this.#pingsInARow = 0;
    if (!this.#begun) this.startRewriting();
    const message = asObject(opening?.data?.event.message);
    const delta = { stop_reason: null, stop_sequence: null };
    return (
      this.#begin(messageFields(message, asObject(message.usage), this.#model)) +
      writeEvent({ type: 'message_delta', delta, usage: { output_tokens: 0 } })
    );
  }

  error(error: ErrorFields): string {
    // Claude Code sends a request again if its stream fails before any block, so a rejection gets an empty one first.
    const needsBlock = this.#begun && this.#blocksSent === 0 && error.type === 'invalid_tool_call';
    return (needsBlock ? blockStart(this.#blocksSent++, writeBlock.text('')) : '') + namedEvent(errorBody(error));
  }

  #begin(fields: Unchecked<Message>): string {
    if (this.#begun) return '';
    this.#begun = true;
    return writeEvent({ type: 'message_start', message: { ...fields, content: [], stop_reason: null } });
  }

  #openText(): OpenBlock | undefined {
    return [...this.#openBlocks.values()].findLast(({ isText }) => isText);
  }

  #wholeBlock(block: Unchecked<ContentBlock>, delta: BlockDelta): string {
    const index = this.#blocksSent++;
    return blockStart(index, block) + blockDelta(index, delta) + blockStop(index);
  }

  #close(shouldClose = (_block: OpenBlock) => true): string {
    const closing = [...this.#openBlocks].filter(([, block]) => shouldClose(block));
    for (const [part] of closing) this.#openBlocks.delete(part);
    return closing.map(([, { index }]) => blockStop(index)).join('');
  }
}

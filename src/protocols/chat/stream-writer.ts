import type { ErrorFields } from '../../core/api-error.ts';
import type { Frame } from '../../core/frame.ts';
import type { Call, Reply } from '../../core/reply.ts';
import type { Fields } from '../../util/json/value.ts';
import type { StreamWriter } from '../protocol.ts';
import { COMMENT, dataEvent } from '../sse.ts';
import { writeCall, writeFunction } from './call.ts';
import { isSignedThinking } from './reasoning.ts';
import { type ChatWire, finishReason, type WireChoice } from './reply.ts';
import type { ChatRequest } from './request.ts';
import type { ChatData } from './streamed-choice.ts';

export class ChatWriter implements StreamWriter<ChatWire, ChatData> {
  verbatim = true;
  /** The first chunk that the client got, whose id the whole stream keeps. */
  #first?: Fields;
  /** For each choice that has begun, how many calls the client has. */
  readonly #calls: number[] = [];
  readonly #model: string;
  #isRetry = false;

  constructor({ model }: ChatRequest) {
    this.#model = model;
  }

  edit(): void {
    this.verbatim = false;
  }

  frame({ raw, data, choice, kind }: Frame<ChatData>): Buffer | string {
    if (!data) return raw;
    const { chunk, entry, delta } = data;
    if (!entry || !delta) return this.verbatim || !this.#first ? raw : '';
    this.#first ??= chunk;
    if (this.#isRetry && isSignedThinking(delta)) {
      this.edit();
      return '';
    }
    if (this.verbatim) {
      this.#calls[choice] ??= 0;
      return raw;
    }
    // Of one chunk's frames only one may carry its log probabilities.
    const logprobs = kind === 'text' || raw.length > 0 ? entry.logprobs : undefined;
    return this.#chunk(choice, delta, { ...entry, logprobs, finish_reason: null });
  }

  open(reply: Reply<ChatWire>): string {
    this.#first ??= reply.wire.envelope;
    return '';
  }

  text(choice: number, text: string): string {
    return text && this.#chunk(choice, { content: text });
  }

  call(choice: number, call: Call, { wire }: Reply<ChatWire>): string {
    const index = this.#calls[choice] ?? 0;
    const delta = wire.choices[choice]?.isLegacy
      ? { function_call: writeFunction(call) }
      : { tool_calls: [{ index, ...writeCall(call) }] };
    const written = this.#chunk(choice, delta);
    this.#calls[choice] = index + 1;
    return written;
  }

  abandon(): string {
    this.#isRetry = true;
    if (this.#first) this.edit();
    return '';
  }

  end({ choices, wire, usageFields: usage }: Reply<ChatWire>): string {
    const endings = choices.map((choice, index) => {
      const source = wire.choices[index] as WireChoice;
      // A client that asked for no usage chunk may count on every chunk having a choice.
      const carriesUsage = !wire.usageCameAlone && index === choices.length - 1;
      const fields = { ...source.fields, logprobs: undefined, finish_reason: finishReason(choice, source) };
      return this.#chunk(index, {}, fields, carriesUsage ? usage : undefined);
    });
    if (wire.usageCameAlone) endings.push(this.#event([], usage, wire.envelope));
    return `${endings.join('')}data: [DONE]\n\n`;
  }

  keepAlive(): string {
    return COMMENT;
  }

  error(error: ErrorFields): string {
    return dataEvent({ error });
  }

  /** The role goes out once, in a choice's first chunk: LangChain needs it there, and Python joins repeats. */
  #chunk(index: number, delta: Fields, fields: Fields = { finish_reason: null }, usage?: Fields): string {
    const role = this.#calls[index] === undefined ? 'assistant' : undefined;
    this.#calls[index] ??= 0;
    return this.#event([{ ...fields, index, message: undefined, delta: { role, ...delta } }], usage);
  }

  #event(choices: Fields[], usage: Fields | undefined, envelope = this.#first): string {
    const { id = 'chatcmpl-callsieve', created = 0, model = this.#model } = this.#first ?? {};
    return dataEvent({ ...envelope, id, object: 'chat.completion.chunk', created, model, choices, usage });
  }
}

import type { ErrorFields } from '../../core/api-error.ts';
import type { Frame } from '../../core/frame.ts';
import type { Call, Reply } from '../../core/reply.ts';
import type { Fields } from '../../util/json/value.ts';
import type { Unchecked } from '../common/unchecked.ts';
import type { StreamWriter, Withheld } from '../protocol.ts';
import { dataEvent, KEEP_ALIVE_COMMENT } from '../sse/write-event.ts';
import { writeCall, writeFunction } from './call.ts';
import { isSignedThinking } from './reasoning.ts';
import { type ChatWire, type ChoiceSource, finishReason } from './reply.ts';
import type { ChatRequest } from './request.ts';
import type { ChatData } from './streamed-choice.ts';
import type { AssistantMessage, Completion, CompletionChoice } from './wire-types.ts';

/** Writes a Chat Completions stream, with each call whole and numbered from 0, one finish reason and one `[DONE]`. */
export class ChatWriter implements StreamWriter<ChatWire, ChatData> {
  verbatim = true;
  /** The first chunk that the client got, whose id the whole stream keeps. */
  #firstChunk?: Unchecked<Completion>;
  /** For each choice that has begun, how many calls the client has. */
  readonly #callsSent: number[] = [];
  readonly #model: string;
  #isRetry = false;

  constructor({ model }: ChatRequest) {
    this.#model = model;
  }

  startRewriting(): void {
    this.verbatim = false;
  }

  frame({ raw, data, choice, kind }: Frame<ChatData>): Buffer | string {
    if (!data) return raw;
    const { chunk, entry, delta } = data;
    if (!entry || !delta) return this.verbatim || !this.#firstChunk ? raw : '';
    this.#firstChunk ??= chunk;
    if (this.#isRetry && isSignedThinking(delta)) {
      this.startRewriting();
      return '';
    }
    if (this.verbatim) {
      this.#callsSent[choice] ??= 0;
      return raw;
    }
    // A chunk may have become several frames, and only one of them may repeat its log probabilities.
    const logprobs = kind === 'text' || raw.length > 0 ? entry.logprobs : undefined;
    return this.#chunk(choice, delta, { ...entry, logprobs, finish_reason: null });
  }

  open(reply: Reply<ChatWire>): string {
    this.#firstChunk ??= reply.wire.envelope;
    return '';
  }

  text(choice: number, text: string): string {
    return text && this.#chunk(choice, { content: text });
  }

  call(choice: number, call: Call, { wire }: Reply<ChatWire>): string {
    const index = this.#callsSent[choice] ?? 0;
    const delta = wire.choices[choice]?.isLegacy
      ? { function_call: writeFunction(call) }
      : { tool_calls: [{ index, ...writeCall(call) }] };
    // DeepSeek demands even empty reasoning back, and no frame was made for that.
    const hasEmptyReasoning = index === 0 && wire.choices[choice]?.message.reasoning_content === '';
    const written = this.#chunk(choice, hasEmptyReasoning ? { reasoning_content: '', ...delta } : delta);
    this.#callsSent[choice] = index + 1;
    return written;
  }

  closeRejectedAttempt(): string {
    this.#isRetry = true;
    if (this.#firstChunk) this.startRewriting();
    return '';
  }

  end({ choices, wire, usageFields: usage }: Reply<ChatWire>): string {
    const endings = choices.map((choice, index) => {
      const source = wire.choices[index] as ChoiceSource;
      // A client that asked for no usage chunk may count on every chunk having a choice.
      const carriesUsage = !wire.usageCameAlone && index === choices.length - 1;
      const fields = { ...source.fields, logprobs: undefined, finish_reason: finishReason(choice, source) };
      return this.#chunk(index, {}, fields, carriesUsage ? usage : undefined);
    });
    if (wire.usageCameAlone) endings.push(this.#event([], usage, wire.envelope));
    return `${endings.join('')}data: [DONE]\n\n`;
  }

  /**
   * Qwen Code counts only chunks as progress, so one with an empty delta follows the comment. While the upstream has
   * sent nothing the comment goes alone, which leaves the stream its own id and bytes.
   */
  keepAlive(_opening: unknown, { firstFrame, isRetrying }: Withheld<ChatData>): string {
    if (!firstFrame && !isRetrying) return KEEP_ALIVE_COMMENT;
    this.#firstChunk ??= firstFrame?.data?.chunk ?? {};
    // This chunk will carry the role, which the upstream's own first chunk would then repeat.
    if (this.#callsSent[0] === undefined) this.startRewriting();
    return KEEP_ALIVE_COMMENT + this.#chunk(0, {});
  }

  error(error: ErrorFields): string {
    return dataEvent({ error });
  }

  /**
   * Sends the role only in a choice's first chunk. LangChain loses calls without it, and OpenAI's Python SDK joins
   * repeats.
   */
  #chunk(
    index: number,
    delta: Unchecked<AssistantMessage>,
    fields: Unchecked<CompletionChoice> = { finish_reason: null },
    usage?: Fields,
  ): string {
    const role = this.#callsSent[index] === undefined ? 'assistant' : undefined;
    this.#callsSent[index] ??= 0;
    return this.#event(
      [{ ...fields, index, message: undefined, messages: undefined, delta: { role, ...delta } }],
      usage,
    );
  }

  #event(choices: Unchecked<CompletionChoice>[], usage: Fields | undefined, envelope = this.#firstChunk): string {
    const { id = 'chatcmpl-callsieve', created = 0, model = this.#model } = this.#firstChunk ?? {};
    return dataEvent({ ...envelope, id, object: 'chat.completion.chunk', created, model, choices, usage });
  }
}

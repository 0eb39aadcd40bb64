import type { ErrorFields } from '../../core/api-error.ts';
import type { Frame } from '../../core/frame.ts';
import type { Call, Reply } from '../../core/reply.ts';
import type { Unchecked } from '../common/unchecked.ts';
import type { StreamWriter, WireRequest } from '../protocol.ts';
import { writeCall } from './call.ts';
import { errorBody } from './errors.ts';
import { writeLine } from './framing.ts';
import { finalResponse, type OllamaWire } from './reply.ts';
import type { LineData } from './stream-reader.ts';
import type { ChatResponse, Message } from './wire-types.ts';

const EMPTY_MESSAGE = { role: 'assistant', content: '' } as const;

/** Writes Ollama's stream, with the calls numbered from 0 and exactly one line that is `done`. */
export class OllamaWriter implements StreamWriter<OllamaWire, LineData> {
  verbatim = true;
  readonly #model: string;
  #callsSent = 0;
  #hasSentFrames = false;

  constructor({ model }: WireRequest) {
    this.#model = model;
  }

  startRewriting(): void {
    this.verbatim = false;
  }

  frame({ kind, raw, text, data: line }: Frame<LineData>): Buffer | string {
    this.#hasSentFrames = true;
    if (this.verbatim) return raw;
    if (!line || (kind !== 'text' && kind !== 'reasoning')) return '';
    // A line may have become several frames, and only one of them may repeat its log probabilities.
    const logprobs = kind === 'text' || raw.length > 0 ? line.logprobs : undefined;
    return this.#line(kind === 'text' ? { content: text } : { thinking: text }, { ...line, logprobs });
  }

  /** The stream has no opening, and its lines have no id that a retry would have to keep. */
  open(): string {
    return '';
  }

  text(_choice: number, text: string): string {
    return text && this.#line({ content: text });
  }

  call(_choice: number, call: Call): string {
    return this.#line({ tool_calls: [writeCall(call, this.#callsSent++)] });
  }

  closeRejectedAttempt(): string {
    if (this.#hasSentFrames) this.startRewriting();
    return '';
  }

  end(reply: Reply<OllamaWire>): string {
    return writeLine({ ...finalResponse(reply, this.#model, EMPTY_MESSAGE), logprobs: undefined });
  }

  /** NDJSON has no comments, and Ollama's clients fail on a blank line. A line that adds no text suits them all. */
  keepAlive(): string {
    return this.#line({});
  }

  error(error: ErrorFields): string {
    return writeLine(errorBody(error));
  }

  #line(
    message: Unchecked<Message>,
    { model = this.#model, created_at = new Date().toISOString(), logprobs }: Unchecked<ChatResponse> = {},
  ): string {
    return writeLine({ model, created_at, message: { ...EMPTY_MESSAGE, ...message }, done: false, logprobs });
  }
}

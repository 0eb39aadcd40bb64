import { unreadable } from '../../core/api-error.ts';
import type { Frame, StreamEvent } from '../../core/frame.ts';
import type { Reply } from '../../core/reply.ts';
import { Json, writeJson } from '../../util/json/json.ts';
import { asArray, asObject } from '../../util/json/value.ts';
import { FrameReader } from '../common/frame-reader.ts';
import { errorInReply, newFrame } from '../common/reading.ts';
import type { Unchecked } from '../common/unchecked.ts';
import { asUnchecked } from '../common/unchecked.ts';
import { type ChatWire, toReply } from './reply.ts';
import type { ChatRequest } from './request.ts';
import { type ChatData, StreamedChoice } from './streamed-choice.ts';
import type { AssistantMessage, Completion, CompletionChoice } from './wire-types.ts';

const MAX_CHOICES = 128;

export class ChatReader extends FrameReader<ChatWire, NonNullable<ChatData>> {
  readonly #request: ChatRequest;
  readonly #choices: StreamedChoice[] = [];
  #envelope: Unchecked<Completion> = {};
  #usage: unknown;
  #usageCameAlone = false;
  /** The model that the chunk before the last one named. */
  #earlierModel: unknown;

  constructor(request: ChatRequest) {
    super();
    this.#request = request;
  }

  get complete(): boolean {
    return this.#choices.length > 0 && (this.closed || this.#allFinished());
  }

  /** Ollama turns its error into an empty chunk that names no model, and sends nothing after it. */
  get mayHaveLostCall(): boolean {
    const [entry] = asArray(this.#envelope.choices).map(asUnchecked<CompletionChoice>);
    const delta = asUnchecked<AssistantMessage>(entry?.delta);
    return (
      this.#envelope.model === '' &&
      this.#earlierModel !== '' &&
      Boolean(entry?.delta) &&
      !delta.content &&
      !delta.tool_calls &&
      !this.#allFinished()
    );
  }

  reply(): Reply<ChatWire> {
    if (!this.closed || !this.#allFinished()) this.deviations.note('the stream lacks [DONE] or a finish reason');
    const raw = Array.from({ length: this.#choices.length || 1 }, (_, index) => this.#choice(index).raw());
    const reply = toReply({ ...this.#envelope, usage: this.#usage }, raw, this.#request, this.deviations);
    reply.wire.usageCameAlone = this.#usageCameAlone;
    return reply;
  }

  protected onDoneMarker(): void {
    this.closed = true;
  }

  protected framesOf(chunk: Unchecked<Completion>, { data }: StreamEvent): Frame<ChatData>[] {
    if (chunk.error) throw errorInReply(data, true);
    const groqError = asObject(chunk.x_groq).error;
    if (groqError) throw errorInReply(writeJson({ error: groqError }), true);
    if (chunk.choices != null && !Array.isArray(chunk.choices)) throw unreadable('its choices are not a list');
    const entries = asArray(chunk.choices);
    if (entries.length > 0 || chunk.usage) {
      this.#earlierModel = this.#envelope.model;
      this.#envelope = chunk;
    }
    if (chunk.usage) {
      this.#usage = chunk.usage;
      this.#usageCameAlone = entries.length === 0;
    }
    // Some servers also send usage in mid-stream. That must not count as the ending, which would hold back later text.
    if (entries.length === 0) return [newFrame(chunk.usage && this.complete ? 'ending' : 'other', { chunk }, '', true)];
    // Clients stop reading at [DONE], so they would miss this chunk.
    if (this.closed) this.deviations.note('a choice comes after [DONE]');
    if (entries.length === 1) return this.#readEntry(chunk, 0, data);
    return entries.flatMap((_, position) => this.#readEntry(chunk, position, data));
  }

  #readEntry(chunk: Unchecked<Completion>, position: number, source: string): Frame<ChatData>[] {
    const entry = asUnchecked<CompletionChoice>(asArray(chunk.choices)[position]);
    // A client that asked for one choice may join all the choices that come, so they are checked as one.
    const index = this.#request.wantsSeveralChoices ? (entry.index ?? 0) : 0;
    if (entry.index !== index) this.deviations.noteInEvent('a choice has a missing or wrong index');
    if (typeof index !== 'number' || !Number.isInteger(index) || index < 0 || index >= MAX_CHOICES)
      throw unreadable('a choice has no usable index');
    return this.#choice(index).read(chunk, entry, () => Json.read(source).at(`/choices/${position}`));
  }

  #choice(index: number): StreamedChoice {
    this.#choices[index] ??= new StreamedChoice(index, this.#request.tools, this.deviations);
    return this.#choices[index];
  }

  #allFinished(): boolean {
    return this.#choices.every(({ finished }) => finished);
  }
}

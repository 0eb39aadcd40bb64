import { unreadable } from '../../core/api-error.ts';
import type { Frame, StreamEvent } from '../../core/frame.ts';
import type { Reply } from '../../core/reply.ts';
import { Json } from '../../util/json/json.ts';
import { asArray, asObject, type Fields } from '../../util/json/value.ts';
import { FrameReader } from '../frame-reader.ts';
import { errorInReply, newFrame } from '../wire.ts';
import { type ChatWire, toReply } from './reply.ts';
import type { ChatRequest } from './request.ts';
import { type ChatData, StreamedChoice } from './streamed-choice.ts';

const MAX_CHOICES = 128;

export class ChatReader extends FrameReader<ChatWire, NonNullable<ChatData>> {
  readonly #request: ChatRequest;
  readonly #choices: StreamedChoice[] = [];
  #envelope: Fields = {};
  #usage: unknown;
  #usageCameAlone = false;

  constructor(request: ChatRequest) {
    super();
    this.#request = request;
  }

  get complete(): boolean {
    return this.#choices.length > 0 && (this.closed || this.#allFinished());
  }

  reply(): Reply<ChatWire> {
    this.changed ||= !this.closed || !this.#allFinished();
    const raw = Array.from({ length: this.#choices.length || 1 }, (_, index) => this.#choice(index).raw());
    const reply = toReply({ ...this.#envelope, usage: this.#usage }, raw, this.#request, this);
    reply.wire.usageCameAlone = this.#usageCameAlone;
    return reply;
  }

  protected noteDone(): void {
    this.closed = true;
  }

  protected framesOf(chunk: Fields, { data }: StreamEvent): Frame<ChatData>[] {
    if (chunk.error) throw errorInReply(data, true);
    if (chunk.choices != null && !Array.isArray(chunk.choices)) throw unreadable('its choices are not a list');
    const entries = asArray(chunk.choices);
    if (entries.length > 0 || chunk.usage) this.#envelope = chunk;
    if (chunk.usage) {
      this.#usage = chunk.usage;
      this.#usageCameAlone = entries.length === 0;
    }
    // Token counts may also come on the way, and must not hold back the text after them.
    if (entries.length === 0) return [newFrame(chunk.usage && this.complete ? 'ending' : 'other', { chunk }, '', true)];
    // Clients stop reading at [DONE].
    if (this.closed) this.changed = true;
    if (entries.length === 1) return this.#readEntry(chunk, 0, data);
    return entries.flatMap((_, position) => this.#readEntry(chunk, position, data));
  }

  #readEntry(chunk: Fields, position: number, source: string): Frame<ChatData>[] {
    const entry = asObject(asArray(chunk.choices)[position]);
    // A client that asked for one choice may join all that come, whatever their index.
    const index = this.#request.wantsSeveral ? (entry.index ?? 0) : 0;
    if (entry.index !== index) this.markMalformed();
    if (typeof index !== 'number' || !Number.isInteger(index) || index < 0 || index >= MAX_CHOICES)
      throw unreadable('a choice has no usable index');
    return this.#choice(index).read(chunk, entry, () => Json.read(source).at(`/choices/${position}`));
  }

  #choice(index: number): StreamedChoice {
    this.#choices[index] ??= new StreamedChoice(index, this.#request.tools, this);
    return this.#choices[index];
  }

  #allFinished(): boolean {
    return this.#choices.every(({ finished }) => finished);
  }
}

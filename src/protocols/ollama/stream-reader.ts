import type { Frame, StreamEvent } from '../../core/frame.ts';
import type { Call, Reply } from '../../core/reply.ts';
import { Json } from '../../util/json/json.ts';
import { FrameReader } from '../common/frame-reader.ts';
import { errorInReply, newFrame, textOf } from '../common/reading.ts';
import { asUnchecked, type Unchecked } from '../common/unchecked.ts';
import { readCalls } from './call.ts';
import { type OllamaWire, toReply } from './reply.ts';
import type { ChatResponse, Message } from './wire-types.ts';

/** The line that a frame came from. A blank line's frame has no data. */
export type LineData = Unchecked<ChatResponse> | undefined;

/** Reads Ollama's stream, in which one line may hold thinking, text, several whole calls and the ending. */
export class OllamaReader extends FrameReader<OllamaWire, NonNullable<LineData>> {
  #lastLine: Unchecked<ChatResponse> = {};
  #text = '';
  #reasoning = '';
  readonly #calls: Call[] = [];

  get complete(): boolean {
    return this.closed;
  }

  reply(): Reply<OllamaWire> {
    const choice = { text: this.#text, reasoning: this.#reasoning, calls: this.#calls };
    return toReply(this.#lastLine, choice, this.deviations);
  }

  protected onDoneMarker(): void {
    this.deviations.note('the stream has a [DONE] line, which is not JSON');
  }

  protected framesOf(line: Unchecked<ChatResponse>, { data }: StreamEvent): Frame<LineData>[] {
    if (line.error) throw errorInReply(data, true);
    // The JavaScript client stops reading at `done` and the Python client does not, so they would disagree.
    if (this.closed) this.deviations.note('a line comes after the last one');
    if (!this.closed) this.#lastLine = line;

    const message = asUnchecked<Message>(line.message);
    const [reasoning, text] = [textOf(message.thinking), textOf(message.content)];
    this.#reasoning += reasoning;
    this.#text += text;
    const frames: Frame<LineData>[] = [];
    if (reasoning) frames.push(newFrame('reasoning', line, reasoning));
    if (text) frames.push(newFrame('text', line, text));
    for (const call of readCalls(message, () => Json.read(data).get('message'), this.deviations)) {
      this.#calls.push(call);
      frames.push(newFrame('call', line, call.arguments));
    }
    if (line.done) {
      this.closed = true;
      frames.push(newFrame('ending', line));
    }
    return frames.length > 0 ? frames : [newFrame('other', line, '', true)];
  }
}

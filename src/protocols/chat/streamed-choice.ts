import type { Frame } from '../../core/frame.ts';
import type { Tool } from '../../core/tool.ts';
import { asArray, type Fields } from '../../util/json/value.ts';
import type { StreamDeviations } from '../common/deviations.ts';
import { isCut } from '../common/finish.ts';
import { contentText, newFrame, type Span } from '../common/reading.ts';
import type { Unchecked } from '../common/unchecked.ts';
import { asUnchecked } from '../common/unchecked.ts';
import { readPieces } from './call.ts';
import { CallAssembler } from './call-assembler.ts';
import { isOtherPart, type RawChoice } from './choice.ts';
import { appendExtras, hasEncryptedReasoning, reasoningText } from './reasoning.ts';
import { isToolResult } from './server-calls.ts';
import type { AssistantMessage, Completion, CompletionChoice, ServerMessage } from './wire-types.ts';

/**
 * A frame's chunk, its entry in that chunk's `choices`, and the part of the entry's delta that the frame stands for.
 */
export type ChatData =
  | { chunk: Unchecked<Completion>; entry?: Unchecked<CompletionChoice>; delta?: Unchecked<AssistantMessage> }
  | undefined;

const isNonEmpty = (value: unknown) => (Array.isArray(value) ? value.length > 0 : Boolean(value));

const NO_DELTA: Unchecked<AssistantMessage> = {};

/** Returns the fields other than the role, the text and the calls, if any of them says something. */
function extrasIn(delta: Unchecked<AssistantMessage>): Unchecked<AssistantMessage> | undefined {
  // This runs for every event, and most have no extras, so the copy is made only when one is found.
  for (const key in delta) {
    const isExtra = key !== 'content' && key !== 'role' && key !== 'tool_calls' && key !== 'function_call';
    if (!isExtra || !isNonEmpty((delta as Fields)[key])) continue;
    const { role: _role, content: _content, tool_calls: _listed, function_call: _legacy, ...extras } = delta;
    return extras;
  }
  return undefined;
}

/** Assembles one choice from its deltas. */
export class StreamedChoice {
  readonly #index: number;
  readonly #deviations: StreamDeviations;
  readonly #calls: CallAssembler;
  readonly #extras: Fields = {};
  /** The parts of the content that are not text, such as images. */
  readonly #otherParts: unknown[] = [];
  readonly #answeredIds = new Set<unknown>();
  #text = '';
  #begun = false;
  /** The entry that gave the choice its finish reason. */
  #ending?: Unchecked<CompletionChoice>;

  constructor(index: number, tools: readonly Tool[], deviations: StreamDeviations) {
    this.#index = index;
    this.#deviations = deviations;
    this.#calls = new CallAssembler(tools, deviations);
  }

  get finished(): boolean {
    return this.#ending !== undefined;
  }

  raw(): RawChoice {
    const pieces = this.#calls.calls();
    const last = pieces.at(-1);
    const content =
      this.#otherParts.length > 0 ? [...this.#otherParts, { type: 'text', text: this.#text }] : this.#text;
    return {
      fields: this.#ending ?? {},
      message: { content, ...this.#extras },
      pieces,
      answeredIds: this.#answeredIds,
      stopsAfterName: !this.#ending && Boolean(last?.name) && last?.arguments.trim() === '',
    };
  }

  /** Reads this choice's entry in a chunk. `span` finds the entry's original text. */
  read(chunk: Unchecked<Completion>, entry: Unchecked<CompletionChoice>, span: Span): Frame<ChatData>[] {
    // The OpenAI SDK lets a `message` in a chunk replace what the deltas said, so one could carry an unchecked call.
    const key = entry.delta == null && entry.message ? 'message' : 'delta';
    const strayMessage = asUnchecked<AssistantMessage>(entry.message);
    const delta = asUnchecked<AssistantMessage>(entry[key]);
    const result = asUnchecked<ServerMessage>(delta);
    if (isToolResult(result) && !delta.tool_calls && !delta.function_call && !entry.message && !entry.finish_reason) {
      this.#answeredIds.add(result.tool_call_id);
      return [{ ...newFrame<ChatData>('other', { chunk }, '', true), choice: this.#index }];
    }
    const { role, content, tool_calls: listed, function_call: legacy } = delta;
    const isFirst = !this.#begun;
    this.#begun = true;
    if (
      key === 'message' ||
      strayMessage.tool_calls ||
      strayMessage.function_call ||
      entry.messages ||
      (isFirst && !role)
    )
      this.#deviations.noteInEvent('a chunk has a message in place of a delta, or the first delta has no role');

    const frames: Frame<ChatData>[] = [];
    // DeepSeek demands its reasoning back even if it was empty.
    if (delta.reasoning_content === '') this.#extras.reasoning_content ??= '';
    const extras = extrasIn(delta);
    if (extras) {
      appendExtras(this.#extras, extras);
      const data = { chunk, entry, delta: extras };
      frames.push(newFrame('reasoning', data, reasoningText(extras), hasEncryptedReasoning(extras)));
    }
    const text = contentText(content);
    this.#text += text;
    if (Array.isArray(content)) for (const part of content) if (isOtherPart(part)) this.#otherParts.push(part);
    if (text || asArray(content).length > 0)
      frames.push(newFrame(text ? 'text' : 'reasoning', { chunk, entry, delta: { content } }, text));

    const withoutDelta = { chunk, entry, delta: NO_DELTA };
    if (listed || legacy) {
      for (const piece of readPieces(delta, () => span()?.get(key), this.#deviations)) {
        const added = this.#calls.add(piece);
        if (added) frames.push(newFrame(added.kind, withoutDelta, added.text));
        else this.#deviations.noteInEvent('an empty piece belongs to no call');
      }
    }
    if (entry.finish_reason) {
      this.#finish(entry);
      frames.push(newFrame('ending', withoutDelta));
    }
    if (frames.length === 0) frames.push(newFrame(isFirst ? 'opening' : 'other', withoutDelta, '', true));
    for (const frame of frames) frame.choice = this.#index;
    return frames;
  }

  /** If a choice gets two finish reasons the first is kept, unless the second says that the reply was cut short. */
  #finish(entry: Unchecked<CompletionChoice>): void {
    if (this.#ending && this.#ending.finish_reason !== entry.finish_reason)
      this.#deviations.note('a choice has two different finish reasons');
    if (!this.#ending || isCut(entry.finish_reason)) this.#ending = entry;
  }
}

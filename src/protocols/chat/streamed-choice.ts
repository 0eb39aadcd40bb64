import type { Frame } from '../../core/frame.ts';
import type { Tool } from '../../core/tool.ts';
import { asArray, asObject, type Fields } from '../../util/json/value.ts';
import type { Changes } from '../calls.ts';
import { contentText, newFrame, type Span } from '../wire.ts';
import { readPieces } from './call.ts';
import { CallAssembler } from './call-assembler.ts';
import { growReasoning, isSealed, reasoningText } from './reasoning.ts';
import { isCut, type RawChoice } from './reply.ts';

/** The chunk that a frame came in, its choice there, and the part of the choice's delta that is the frame's. */
export type ChatData = { chunk: Fields; entry?: Fields; delta?: Fields } | undefined;

interface Mender extends Changes {
  markMalformed(): void;
}

const saysSomething = (value: unknown) => (Array.isArray(value) ? value.length > 0 : Boolean(value));

/** One choice as its deltas add up. */
export class StreamedChoice {
  readonly #index: number;
  readonly #reader: Mender;
  readonly #calls: CallAssembler;
  readonly #reasoning: Fields = {};
  #text = '';
  #begun = false;
  /** The entry that gave its finish reason. */
  #ending?: Fields;

  constructor(index: number, tools: readonly Tool[], reader: Mender) {
    this.#index = index;
    this.#reader = reader;
    this.#calls = new CallAssembler(tools, reader);
  }

  get finished(): boolean {
    return this.#ending !== undefined;
  }

  raw(): RawChoice {
    return {
      fields: this.#ending ?? {},
      message: { content: this.#text, ...this.#reasoning },
      pieces: this.#calls.calls(),
    };
  }

  /** Takes the chunk's entry for this choice, whose own text `span` finds. */
  read(chunk: Fields, entry: Fields, span: Span): Frame<ChatData>[] {
    // The OpenAI SDK lets a `message` in a chunk replace what the deltas said.
    const key = entry.delta == null && entry.message ? 'message' : 'delta';
    const hidden = asObject(entry.message);
    const delta = asObject(entry[key]);
    const { role, content, tool_calls: listed, function_call: legacy, ...rest } = delta;
    const isFirst = !this.#begun;
    this.#begun = true;
    if (key === 'message' || hidden.tool_calls || hidden.function_call || (isFirst && !role))
      this.#reader.markMalformed();

    const frames: Frame<ChatData>[] = [];
    const add = (kind: Frame['kind'], part: Fields, text = '', waits = false) => {
      const frame = newFrame<ChatData>(kind, { chunk, entry, delta: part }, text, waits);
      frame.choice = this.#index;
      frames.push(frame);
    };
    if (Object.values(rest).some(saysSomething)) {
      growReasoning(this.#reasoning, rest);
      add('reasoning', rest, reasoningText(rest), isSealed(rest));
    }
    const text = contentText(content);
    this.#text += text;
    if (text) add('text', { content }, text);
    else if (asArray(content).length > 0) add('reasoning', { content });

    if (listed || legacy) {
      for (const piece of readPieces(delta, () => span()?.get(key), this.#reader)) {
        const kind = this.#calls.add(piece);
        if (kind) add(kind, {}, piece.arguments);
        else this.#reader.markMalformed();
      }
    }
    if (entry.finish_reason) {
      this.#finish(entry);
      add('ending', {});
    }
    if (frames.length === 0) add(isFirst ? 'opening' : 'other', {}, '', true);
    return frames;
  }

  /** Of two finish reasons the first holds, unless that would hide that the reply was cut. */
  #finish(entry: Fields): void {
    if (this.#ending && this.#ending.finish_reason !== entry.finish_reason) this.#reader.changed = true;
    if (!this.#ending || isCut(entry.finish_reason)) this.#ending = entry;
  }
}

import { unreadable } from '../../core/api-error.ts';
import type { Tool } from '../../core/tool.ts';
import { asArray } from '../../util/json/value.ts';
import type { StreamDeviations } from '../common/deviations.ts';
import type { Part } from '../common/parts.ts';
import { type Span, textOf } from '../common/reading.ts';
import { StreamedArguments } from '../common/streamed-arguments.ts';
import type { Unchecked } from '../common/unchecked.ts';
import { blockKind, inputText, readBlock } from './block.ts';
import type { BlockDelta, ContentBlock } from './wire-types.ts';

/** For each type of delta that carries text, the field that holds the text in both the delta and its block. */
const TEXT_FIELDS = new Map<unknown, 'text' | 'thinking' | 'signature'>([
  ['text_delta', 'text'],
  ['thinking_delta', 'thinking'],
  ['signature_delta', 'signature'],
]);

const NO_INPUT = /^(\{\s*\})?$/;

/** Assembles one content block from its deltas. */
export class StreamedBlock {
  readonly position: number;
  readonly kind: Part['kind'];
  stopped = false;
  readonly #block: Unchecked<ContentBlock>;
  readonly #deviations: StreamDeviations;
  /** The input that `content_block_start` gave. It is used only if no delta brings any. */
  readonly #startInput: string;
  readonly #streamedInput: StreamedArguments;

  constructor(position: number, block: Unchecked<ContentBlock>, span: Span, deviations: StreamDeviations) {
    this.position = position;
    this.kind = blockKind(block);
    this.#block = { ...block };
    this.#deviations = deviations;
    this.#streamedInput = new StreamedArguments(true, deviations);
    this.#startInput = inputText(block, span, deviations);
    // Clients disagree about input in a block's start. Some append the deltas to it, some replace it, and LangChain
    // never reads it.
    if (this.kind === 'call' && !NO_INPUT.test(this.#startInput))
      deviations.note('a call has its input in content_block_start');
  }

  get isOnlyAName(): boolean {
    return this.kind === 'call' && this.#streamedInput.lastPiece === '' && NO_INPUT.test(this.#startInput);
  }

  /** Returns what the delta adds to the text, thinking or input. */
  applyDelta(delta: Unchecked<BlockDelta>): string {
    if (delta.type === 'input_json_delta') return this.#appendInput(delta.partial_json);
    if (this.kind === 'call') {
      this.#deviations.note('a call gets a delta that is not input');
      return '';
    }
    const block = this.#block;
    const field = TEXT_FIELDS.get(delta.type);
    if (field) {
      const text = textOf(delta[field]);
      block[field] = textOf(block[field]) + text;
      return this.kind === 'text' && field !== 'text' ? '' : text;
    }
    if (delta.citation) block.citations = [...asArray(block.citations), delta.citation];
    if (delta.type === 'compaction_delta') Object.assign(block, delta, { type: block.type });
    return '';
  }

  part(tools: readonly Tool[]): Part {
    if (!this.stopped) this.#deviations.note('a block is never stopped');
    return readBlock(this.#block, this.#streamedInput.text() || this.#startInput, tools);
  }

  #appendInput(piece: unknown): string {
    if (this.kind === 'text' || this.kind === 'reasoning' || !this.#block.type)
      throw unreadable('it gives arguments to what is no call');
    if (typeof piece !== 'string') this.#deviations.note('partial_json is not text');
    return this.#streamedInput.add(textOf(piece));
  }
}

import { unreadable } from '../../core/api-error.ts';
import type { Tool } from '../../core/tool.ts';
import { asArray, type Fields } from '../../util/json/value.ts';
import type { Changes } from '../calls.ts';
import type { Part } from '../parts.ts';
import { type Span, textOf } from '../wire.ts';
import { blockKind, inputText, readBlock } from './block.ts';

/** The field of a delta, and of its block, that holds each kind of text. */
const TEXT_FIELDS = new Map<unknown, string>([
  ['text_delta', 'text'],
  ['thinking_delta', 'thinking'],
  ['signature_delta', 'signature'],
]);

/** One block as its deltas add up. */
export class StreamedBlock {
  readonly position: number;
  readonly kind: Part['kind'];
  stopped = false;
  readonly #block: Fields;
  readonly #changes: Changes;
  /** The input as the block's start gave it, and as its deltas did. */
  readonly #startInput: string;
  #input = '';

  constructor(position: number, block: Fields, span: Span, changes: Changes) {
    this.position = position;
    this.kind = blockKind(block);
    this.#block = { ...block };
    this.#changes = changes;
    this.#startInput = inputText(block, span, changes);
    // Some clients add the deltas to such an input, some replace it, and LangChain never reads it.
    if (this.kind === 'call' && !/^(\{\s*\})?$/.test(this.#startInput)) changes.changed = true;
  }

  /** Returns what the delta adds to the text, thinking or input. */
  grow(delta: Fields): string {
    if (delta.type === 'input_json_delta') return this.#growInput(delta.partial_json);
    if (this.kind === 'call') {
      this.#changes.changed = true;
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
    if (!this.stopped) this.#changes.changed = true;
    return readBlock(this.#block, this.#input || this.#startInput, tools);
  }

  #growInput(piece: unknown): string {
    if (this.kind === 'text' || this.kind === 'reasoning' || !this.#block.type)
      throw unreadable('it gives arguments to what is no call');
    if (typeof piece !== 'string') this.#changes.changed = true;
    const text = textOf(piece);
    this.#input += text;
    return text;
  }
}

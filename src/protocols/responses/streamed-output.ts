import type { StreamDeviations } from '../common/deviations.ts';
import type { Part } from '../common/parts.ts';
import type { Unchecked } from '../common/unchecked.ts';
import { asUnchecked } from '../common/unchecked.ts';
import { isSameCall, StreamedItem } from './streamed-item.ts';
import type { Item, ResponsesEvent } from './wire-types.ts';

/**
 * The keys by which an item of the final output is matched to a streamed one, most reliable first. vLLM gives the items
 * of its final output new ids, and leaves out its blank messages.
 */
const MATCH_KEYS: ((part: Part) => unknown)[] = [
  ({ fields }) => fields.id,
  ({ call }) => call?.id,
  ({ call, text }) => (call ? `${call.name} ${call.arguments}` : text),
  () => 'in order',
];

/**
 * The items of a stream. Servers differ in which of an item's identifiers they keep constant, so any of them finds it.
 */
export class StreamedOutput {
  readonly items: StreamedItem[] = [];
  /** Each item is here under its id, its `output_index` and, for servers that send neither, its `call_id`. */
  readonly #byKey = new Map<unknown, StreamedItem>();
  readonly #deviations: StreamDeviations;

  constructor(deviations: StreamDeviations) {
    this.#deviations = deviations;
  }

  add(part: Part, index: unknown): StreamedItem {
    const item = new StreamedItem(this.items.length, part, this.#deviations);
    this.items.push(item);
    for (const key of [part.call?.id, index, part.fields.id]) if (key != null && key !== '') this.#byKey.set(key, item);
    return item;
  }

  /** Returns the item that an event is about. */
  find({
    item,
    item_id: id = asUnchecked<Item>(item).id,
    output_index: index,
  }: Unchecked<ResponsesEvent>): StreamedItem | undefined {
    return this.#byKey.get(id) ?? this.#byKey.get(index) ?? this.#byKey.get(asUnchecked<Item>(item).call_id);
  }

  /**
   * Returns, for each item of the final output, the streamed item that it repeats. A call that was not matched would be
   * delivered, and run, twice.
   */
  match(finalItems: Part[]): (StreamedItem | undefined)[] {
    const matches: (StreamedItem | undefined)[] = finalItems.map(() => undefined);
    const unmatched = new Map(this.items.map((item) => [item, item.part()]));
    for (const matchKey of MATCH_KEYS) {
      if (unmatched.size === 0) break;
      const keyOf = (part: Part) => matchKey(part) && JSON.stringify([part.fields.type, matchKey(part)]);
      const candidates = new Map<unknown, StreamedItem[]>();
      for (const [item, part] of [...unmatched].reverse()) {
        const key = keyOf(part);
        const items = candidates.get(key) ?? [];
        items.push(item);
        if (key) candidates.set(key, items);
      }
      for (const [index, part] of finalItems.entries()) {
        const item = matches[index] ? undefined : candidates.get(keyOf(part))?.pop();
        if (item && unmatched.delete(item)) matches[index] = item;
      }
    }
    return matches;
  }

  /** Whether the final output says exactly what was streamed. Some servers leave it empty. */
  agreesWith(finalItems: Part[]): boolean {
    const repeats = (item: StreamedItem, position: number) => {
      const { kind, call, text } = item.part();
      const last = finalItems[position];
      return (
        kind === last?.kind &&
        isSameCall(call, last.call) &&
        call?.arguments === last.call?.arguments &&
        (kind !== 'text' || text === last.text)
      );
    };
    return finalItems.length === this.items.length && this.items.every(repeats);
  }
}

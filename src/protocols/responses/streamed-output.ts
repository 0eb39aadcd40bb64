import { asObject, type Fields } from '../../util/json/value.ts';
import type { Changes } from '../calls.ts';
import type { Part } from '../parts.ts';
import { isSameCall, StreamedItem } from './streamed-item.ts';

/** What shows two items to be one, surest first. vLLM closes a stream with other ids, and without its blank messages. */
const LIKENESSES: ((part: Part) => unknown)[] = [
  ({ fields }) => fields.id,
  ({ call }) => call?.id,
  ({ call, text }) => (call ? `${call.name} ${call.arguments}` : text),
  () => 'in order',
];

/** The items of a stream, found by whatever its server keeps constant. */
export class StreamedOutput {
  readonly items: StreamedItem[] = [];
  /** By id, by `output_index` and, for servers that send neither, by `call_id`. */
  readonly #found = new Map<unknown, StreamedItem>();
  readonly #changes: Changes;

  constructor(changes: Changes) {
    this.#changes = changes;
  }

  add(part: Part, index: unknown): StreamedItem {
    const item = new StreamedItem(this.items.length, part, this.#changes);
    this.items.push(item);
    for (const key of [part.call?.id, index, part.fields.id]) if (key != null && key !== '') this.#found.set(key, item);
    return item;
  }

  /** The item that an event is about. */
  find({ item, item_id: id = asObject(item).id, output_index: index }: Fields): StreamedItem | undefined {
    return this.#found.get(id) ?? this.#found.get(index) ?? this.#found.get(asObject(item).call_id);
  }

  /** For each item of the closing output, the streamed one that it repeats. A call that was missed would run twice. */
  match(closing: Part[]): (StreamedItem | undefined)[] {
    const matches: (StreamedItem | undefined)[] = closing.map(() => undefined);
    const left = new Map(this.items.map((item) => [item, item.part()]));
    for (const likeness of LIKENESSES) {
      if (left.size === 0) break;
      const keyOf = (part: Part) => likeness(part) && JSON.stringify([part.fields.type, likeness(part)]);
      const alike = new Map<unknown, StreamedItem[]>();
      for (const [item, part] of [...left].reverse()) {
        const key = keyOf(part);
        const items = alike.get(key) ?? [];
        items.push(item);
        if (key) alike.set(key, items);
      }
      for (const [index, part] of closing.entries()) {
        const item = matches[index] ? undefined : alike.get(keyOf(part))?.pop();
        if (item && left.delete(item)) matches[index] = item;
      }
    }
    return matches;
  }

  /** Whether the closing output says just what was streamed. Some servers leave it empty. */
  agreesWith(closing: Part[]): boolean {
    const repeats = (item: StreamedItem, position: number) => {
      const { kind, call, text } = item.part();
      const last = closing[position];
      return (
        kind === last?.kind &&
        isSameCall(call, last.call) &&
        call?.arguments === last.call?.arguments &&
        (kind !== 'text' || text === last.text)
      );
    };
    return closing.length === 0 || (closing.length === this.items.length && this.items.every(repeats));
  }
}

import { asArray, asObject, asString, type Fields } from '../../util/json/value.ts';
import { GrowingItem } from './growing-item.ts';
import { blankMessage, closingEvents, ITEM_ADDED, ITEM_DONE, textDelta, textPartAdded } from './item-events.ts';

interface OpenItem {
  index: number;
  item: GrowingItem;
  /** The type of its latest event. */
  last?: string;
}

/** The position under which an item of our own making is open. */
export const OWN = -1;

const IN_CONTENT = /^response\.(output_text|reasoning_text|content_part)\./;

/**
 * The output as the client has it, over all attempts. Closing events repeat the text, so they are built from this
 * and not from what the model wrote. An item is known by its position in the current attempt.
 */
export class SentOutput {
  readonly items: Fields[] = [];
  readonly #open = new Map<number, OpenItem>();

  /** Notes that the client gets the event. */
  track(position: number, event: Fields): OpenItem | undefined {
    if (event.type === ITEM_ADDED) {
      const item = new GrowingItem(asObject(event.item));
      this.#open.set(position, { index: this.items.push(item.fields) - 1, item });
    }
    const open = this.#open.get(position);
    if (!open) return undefined;
    open.last = asString(event.type);
    open.item.apply(event);
    if (event.type === ITEM_DONE) {
      this.items[open.index] = asObject(event.item);
      this.#open.delete(position);
    }
    return open;
  }

  /** Tracks the events and gives them their place in the client's output. Those of an item that is not open have none. */
  place(position: number, events: Fields[]): Fields[] {
    return events.flatMap((event): Fields[] => {
      const open = this.track(position, event);
      if (!open) return [];
      const placed: Fields = { ...event, output_index: open.index };
      if (!event.item) placed.item_id = open.item.fields.id;
      if (IN_CONTENT.test(open.last ?? '')) placed.content_index ??= asArray(open.item.fields.content).length - 1;
      return [placed];
    });
  }

  /** Adds the text, which may be empty, to the open message or to a new one, and closes it. */
  endText(text: string): Fields[] {
    const [position, open] = [...this.#open].findLast(([, { item }]) => item.fields.type === 'message') ?? [OWN];
    const events: Fields[] = [];
    if (text) {
      const parts = asArray(open?.item.fields.content).length;
      const hasOpenPart = parts > 0 && !open?.last?.endsWith('.done');
      if (!open) events.push({ type: ITEM_ADDED, item: blankMessage() });
      if (!hasOpenPart) events.push(textPartAdded(parts));
      events.push(textDelta(hasOpenPart ? parts - 1 : parts, text));
    }
    return [...this.place(position, events), ...this.#close(position)];
  }

  closeAll(): Fields[] {
    return [...this.#open.keys()].flatMap((position) => this.#close(position));
  }

  #close(position: number): Fields[] {
    const open = this.#open.get(position);
    return open ? this.place(position, closingEvents(open.item.fields, open.last)) : [];
  }
}

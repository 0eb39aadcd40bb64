import { asArray, asObject, asString } from '../../util/json/value.ts';
import type { Unchecked } from '../common/unchecked.ts';
import { ItemBuilder } from './item-builder.ts';
import { blankMessage, closingEvents, ITEM_ADDED, ITEM_DONE, textDelta, textPartAdded } from './item-events.ts';
import type { Item, ResponsesEvent } from './wire-types.ts';

interface OpenItem {
  index: number;
  item: ItemBuilder;
  /** The type of the last event that the item had. */
  lastType?: string;
}

/** Stands in for the position of an item that we write ourselves, and that no attempt streamed. */
export const SYNTHETIC_POSITION = -1;

const IN_CONTENT = /^response\.(output_text|reasoning_text|content_part)\./;

/**
 * Tracks the output items that the client has received, over all attempts. The events that close an item repeat its
 * text, so they must be built from what was sent and not from what the model wrote. The `position` of an item is its
 * index in the current attempt.
 */
export class SentOutput {
  readonly items: Unchecked<Item>[] = [];
  readonly #openItems = new Map<number, OpenItem>();

  /** Records that the event is being sent to the client. */
  track(position: number, event: Unchecked<ResponsesEvent>): OpenItem | undefined {
    if (event.type === ITEM_ADDED) {
      const item = new ItemBuilder(asObject(event.item));
      this.#openItems.set(position, { index: this.items.push(item.fields) - 1, item });
    }
    const open = this.#openItems.get(position);
    if (!open) return undefined;
    open.lastType = asString(event.type);
    open.item.apply(event);
    if (event.type === ITEM_DONE) {
      this.items[open.index] = asObject(event.item);
      this.#openItems.delete(position);
    }
    return open;
  }

  /**
   * Tracks the events and gives them their indexes in the client's output. Events of an item that is not open are
   * dropped.
   */
  place(position: number, events: Unchecked<ResponsesEvent>[]): Unchecked<ResponsesEvent>[] {
    return events.flatMap((event): Unchecked<ResponsesEvent>[] => {
      const open = this.track(position, event);
      if (!open) return [];
      const placed: Unchecked<ResponsesEvent> = { ...event, output_index: open.index };
      if (!event.item) placed.item_id = open.item.fields.id;
      if (IN_CONTENT.test(open.lastType ?? '')) placed.content_index ??= asArray(open.item.fields.content).length - 1;
      return [placed];
    });
  }

  /** Adds the text, which may be empty, to the open message or to a new one, and closes it. */
  endText(text: string): Unchecked<ResponsesEvent>[] {
    const [position, open] = [...this.#openItems].findLast(([, { item }]) => item.fields.type === 'message') ?? [
      SYNTHETIC_POSITION,
    ];
    const events: Unchecked<ResponsesEvent>[] = [];
    if (text) {
      const parts = asArray(open?.item.fields.content).length;
      const hasOpenPart = parts > 0 && !open?.lastType?.endsWith('.done');
      if (!open) events.push({ type: ITEM_ADDED, item: blankMessage() });
      if (!hasOpenPart) events.push(textPartAdded(parts));
      events.push(textDelta(hasOpenPart ? parts - 1 : parts, text));
    }
    return [...this.place(position, events), ...this.#close(position)];
  }

  closeAll(): Unchecked<ResponsesEvent>[] {
    return [...this.#openItems.keys()].flatMap((position) => this.#close(position));
  }

  #close(position: number): Unchecked<ResponsesEvent>[] {
    const open = this.#openItems.get(position);
    return open ? this.place(position, closingEvents(open.item.fields, open.lastType)) : [];
  }
}

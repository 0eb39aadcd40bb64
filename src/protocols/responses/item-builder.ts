import { asArray, asNumber, asObject } from '../../util/json/value.ts';
import { textOf } from '../common/reading.ts';
import type { Unchecked } from '../common/unchecked.ts';
import type { ContentPart, Item, ResponsesEvent } from './wire-types.ts';

const LISTS = ['content', 'summary'] as const;
type List = (typeof LISTS)[number];

/**
 * For each family of text events: the item's list that it fills, and the text field and type of a part in that list.
 */
const TEXT_EVENTS = new Map<string, { list: List; field: 'text' | 'refusal'; type: ContentPart['type'] }>([
  ['output_text', { list: 'content', field: 'text', type: 'output_text' }],
  ['refusal', { list: 'content', field: 'refusal', type: 'refusal' }],
  ['reasoning_text', { list: 'content', field: 'text', type: 'reasoning_text' }],
  ['reasoning_summary_text', { list: 'summary', field: 'text', type: 'summary_text' }],
]);
const PART_EVENTS = new Map<string, List>([
  ['content_part', 'content'],
  ['reasoning_summary_part', 'summary'],
]);

/** An event's type taken apart: `response.output_text.delta` is the step `delta` of the family `output_text`. */
interface EventName {
  family: string;
  step: string;
}

/**
 * Caches the names of text deltas, which are most of a stream. Only known types are kept, so a server cannot fill it.
 */
const deltaEventNames = new Map<unknown, EventName>();

function eventName(type: unknown): EventName {
  const known = deltaEventNames.get(type);
  if (known) return known;
  const [, family = '', step = ''] = textOf(type).split('.');
  const name = { family, step };
  if (step === 'delta' && TEXT_EVENTS.has(family) && type === `response.${family}.delta`)
    deltaEventNames.set(type, name);
  return name;
}

/** Assembles a message or reasoning item from its events. */
export class ItemBuilder {
  readonly fields: Unchecked<Item>;

  constructor(added: Unchecked<Item>) {
    this.fields = { ...added };
    for (const list of LISTS)
      if (list in added) this.fields[list] = asArray(added[list]).map((part) => ({ ...asObject(part) }));
  }

  /** Returns the text that the event adds. */
  apply(event: Unchecked<ResponsesEvent>): string {
    const { family, step } = eventName(event.type);
    const textEvent = TEXT_EVENTS.get(family);
    const list = textEvent?.list ?? PART_EVENTS.get(family);
    if (!list) return '';
    this.fields[list] ??= [];
    const parts = this.fields[list] as Unchecked<ContentPart>[];
    const given = asNumber(event[`${list}_index`]) ?? (step === 'added' ? parts.length : parts.length - 1);
    const index = Math.max(0, Math.min(Math.trunc(given), parts.length));
    const field = textEvent?.field ?? 'text';
    const before = textOf(parts[index]?.[field]);

    if (!textEvent) parts[index] = { ...asObject(event.part) };
    parts[index] ??= { type: textEvent?.type };
    const part = parts[index];
    if (step === 'delta') {
      const delta = textOf(event.delta);
      part[field] = before + delta;
      return field === 'text' ? delta : '';
    }
    if (textEvent && step === 'done') part[field] = event[field];
    return field === 'text' ? textOf(part.text).slice(before.length) : '';
  }
}

import { asArray, asNumber, asObject, type Fields } from '../../util/json/value.ts';
import { textOf } from '../wire.ts';

const LISTS = ['content', 'summary'] as const;
type List = (typeof LISTS)[number];

/** For each family of events, the list that it builds and the field and type of a part there. */
const FAMILIES = new Map<string, { list: List; field: string; type: string }>([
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
export interface EventName {
  family: string;
  step: string;
}

const names = new Map<unknown, EventName>();

function eventName(type: unknown): EventName {
  const known = names.get(type);
  if (known) return known;
  const [, family = '', step = ''] = textOf(type).split('.');
  const name = { family, step };
  if (step === 'delta' && FAMILIES.has(family) && type === `response.${family}.delta`) names.set(type, name);
  return name;
}

/** A message or reasoning item as its events have built it so far. */
export class GrowingItem {
  readonly fields: Fields;

  constructor(added: Fields) {
    this.fields = { ...added };
    for (const list of LISTS)
      if (list in added) this.fields[list] = asArray(added[list]).map((part) => ({ ...asObject(part) }));
  }

  /** Returns the text that the event adds. */
  apply(event: Fields): string {
    const { family, step } = eventName(event.type);
    const texts = FAMILIES.get(family);
    const list = texts?.list ?? PART_EVENTS.get(family);
    if (!list) return '';
    this.fields[list] ??= [];
    const parts = this.fields[list] as Fields[];
    const given = asNumber(event[`${list}_index`]) ?? (step === 'added' ? parts.length : parts.length - 1);
    const index = Math.max(0, Math.min(Math.trunc(given), parts.length));
    const field = texts?.field ?? 'text';
    const before = textOf(parts[index]?.[field]);

    if (!texts) parts[index] = { ...asObject(event.part) };
    parts[index] ??= { type: texts?.type };
    const part = parts[index];
    if (step === 'delta') {
      const delta = textOf(event.delta);
      part[field] = before + delta;
      return field === 'text' ? delta : '';
    }
    if (texts && step === 'done') part[field] = event[field];
    return field === 'text' ? textOf(part.text).slice(before.length) : '';
  }
}

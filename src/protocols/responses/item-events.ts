// Makes the events that begin, fill and close an item. The caller adds their indexes and sequence numbers.

import type { Call } from '../../core/reply.ts';
import { asArray } from '../../util/json/value.ts';
import type { Unchecked } from '../common/unchecked.ts';
import { asUnchecked } from '../common/unchecked.ts';
import { argumentsEvent, argumentsKey, outputText, writeItem } from './item.ts';
import type { ContentPart, Item, ResponsesEvent } from './wire-types.ts';

export const ITEM_ADDED = 'response.output_item.added';
export const ITEM_DONE = 'response.output_item.done';
export const TEXT_DELTA = 'response.output_text.delta';
const TEXT_DONE = 'response.output_text.done';
const PART_ADDED = 'response.content_part.added';
const PART_DONE = 'response.content_part.done';

/** Makes a message item that has no text yet. */
export const blankMessage = (base?: Unchecked<Item>): Unchecked<Item> => ({
  ...writeItem.text('', base),
  status: 'in_progress',
  content: [],
});

export const textPartAdded = (index: number): Unchecked<ResponsesEvent> => ({
  type: PART_ADDED,
  content_index: index,
  part: outputText(''),
});

export const textDelta = (index: number, delta: unknown): Unchecked<ResponsesEvent> => ({
  type: TEXT_DELTA,
  content_index: index,
  delta,
  logprobs: [],
});

/** Makes the events that add one whole part to a blank message. */
export const partEvents = (part: Unchecked<ContentPart>, index: number): Unchecked<ResponsesEvent>[] => [
  { type: PART_ADDED, content_index: index, part: part.text ? { ...part, text: '' } : part },
  ...(part.text ? [textDelta(index, part.text)] : []),
  { type: PART_DONE, content_index: index, part },
];

/** Makes all four events of a call, because different clients read the call from different ones. */
export function callEvents(call: Call): Unchecked<ResponsesEvent>[] {
  const item = writeItem.call(call);
  const done = { type: ITEM_DONE, item };
  if (call.kind === 'builtin') return [{ type: ITEM_ADDED, item }, done];
  const key = argumentsKey(item);
  return [
    { type: ITEM_ADDED, item: { ...item, status: 'in_progress', [key]: '' } },
    { type: argumentsEvent(item, 'delta'), delta: call.arguments },
    { type: argumentsEvent(item, 'done'), name: call.name, [key]: call.arguments },
    done,
  ];
}

/** Makes the events that close an item as it stands. `lastType` is the type of the last event that the item had. */
export function closingEvents(item: Unchecked<Item>, lastType: unknown): Unchecked<ResponsesEvent>[] {
  const part = asUnchecked<ContentPart>(asArray(item.content).at(-1));
  const events: Unchecked<ResponsesEvent>[] = [];
  if (part.type === 'output_text' && lastType !== PART_DONE) {
    if (lastType !== TEXT_DONE) events.push({ type: TEXT_DONE, text: part.text, logprobs: [] });
    events.push({ type: PART_DONE, part });
  }
  // Encrypted reasoning may be incomplete until the server closes its item, so it is left out.
  return [
    ...events,
    { type: ITEM_DONE, item: { ...item, status: item.status && 'completed', encrypted_content: undefined } },
  ];
}

// The events that begin, fill and close an item. They lack their place in a stream, which their sender adds.

import type { Call } from '../../core/reply.ts';
import { asArray, asObject, type Fields } from '../../util/json/value.ts';
import { argumentsEvent, argumentsKey, outputText, writeItem } from './item.ts';

export const ITEM_ADDED = 'response.output_item.added';
export const ITEM_DONE = 'response.output_item.done';
export const TEXT_DELTA = 'response.output_text.delta';
const TEXT_DONE = 'response.output_text.done';
const PART_ADDED = 'response.content_part.added';
const PART_DONE = 'response.content_part.done';

/** A message that has no text yet. */
export const blankMessage = (like?: Fields): Fields => ({
  ...writeItem.text('', like),
  status: 'in_progress',
  content: [],
});

export const textPartAdded = (index: number): Fields => ({
  type: PART_ADDED,
  content_index: index,
  part: outputText(''),
});

export const textDelta = (index: number, delta: unknown): Fields => ({
  type: TEXT_DELTA,
  content_index: index,
  delta,
  logprobs: [],
});

/** Fills a blank message with one whole part. */
export const partEvents = (part: Fields, index: number): Fields[] => [
  { type: PART_ADDED, content_index: index, part: part.text ? { ...part, text: '' } : part },
  ...(part.text ? [textDelta(index, part.text)] : []),
  { type: PART_DONE, content_index: index, part },
];

/** All four, since each client reads a call from other ones. */
export function callEvents(call: Call): Fields[] {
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

/** Closes an item as it stands, whose latest event was of the type `last`. */
export function closingEvents(item: Fields, last: unknown): Fields[] {
  const part = asObject(asArray(item.content).at(-1));
  const events: Fields[] = [];
  if (part.type === 'output_text' && last !== PART_DONE) {
    if (last !== TEXT_DONE) events.push({ type: TEXT_DONE, text: part.text, logprobs: [] });
    events.push({ type: PART_DONE, part });
  }
  // Until its item is done, encrypted reasoning may be partial.
  return [
    ...events,
    { type: ITEM_DONE, item: { ...item, status: item.status && 'completed', encrypted_content: undefined } },
  ];
}

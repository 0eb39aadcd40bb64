import type { Json } from '../../util/json/json.ts';
import { asArray, type Fields } from '../../util/json/value.ts';
import { appended } from '../history.ts';
import { type PartsWire, writeParts } from '../parts.ts';
import type { Replay } from '../protocol.ts';
import { itemKind, writeItem } from './item.ts';

/** A server looks a reasoning item with nothing in it up by its id, which fails if it was not stored. */
const isOnlyAnId = (item: Fields) =>
  item.type === 'reasoning' && !item.encrypted_content && asArray(item.content).length === 0;

function replayedItems({ reply, choice }: Replay<PartsWire>): Fields[] {
  const calls = choice.calls.filter(({ kind }) => kind !== 'builtin');
  const written = writeParts(reply.wire.parts, { ...choice, calls }, writeItem);
  // Reasoning is refused unless something that it led to follows it.
  const items = written.slice(0, written.findLastIndex((item) => item.type !== 'reasoning') + 1);
  const kept = reply.stored ? items : items.filter((item) => !isOnlyAnId(item));
  // An item's id, in turn, is refused without its reasoning.
  return kept.length === items.length
    ? items
    : kept.map((item) => (itemKind(item) === 'other' ? item : { ...item, id: undefined }));
}

export function retry(body: Json, replay: Replay<PartsWire>): Json {
  const results: Fields[] = [];
  const notes: Fields[] = [];
  for (const [index, text] of replay.feedback.entries()) {
    const call = replay.choice.calls[index];
    // A built-in's result has a shape of its own, such as a screenshot, so its call is left out and spoken of instead.
    if (!call || call.kind === 'builtin') notes.push({ role: 'user', content: text });
    else
      results.push({
        type: call.kind === 'freeform' ? 'custom_tool_call_output' : 'function_call_output',
        call_id: call.id,
        output: text,
      });
  }
  const input = body.get('input');
  const added = [...replayedItems(replay), ...results, ...notes];
  return body.with({
    input: input?.kind === 'string' ? [{ role: 'user', content: input }, ...added] : appended(input, added),
  });
}

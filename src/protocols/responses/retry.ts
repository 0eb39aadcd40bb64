import type { Json } from '../../util/json/json.ts';
import { asArray } from '../../util/json/value.ts';
import { appended, textIn } from '../common/history.ts';
import { type PartsWire, writeParts } from '../common/parts.ts';
import { SCHEMA_NAME, sharedEdits } from '../common/structured-output.ts';
import type { Unchecked } from '../common/unchecked.ts';
import type { Replay, StructuredOutput } from '../protocol.ts';
import { itemKind, writeItem } from './item.ts';
import type { CallOutput, Item, UserMessage } from './wire-types.ts';

/** A server looks up an empty reasoning item by its id, which fails if the response was not stored. */
const isOnlyAnId = (item: Unchecked<Item>) =>
  item.type === 'reasoning' && !item.encrypted_content && asArray(item.content).length === 0;

function replayedItems({ reply, choice }: Replay<PartsWire>): Unchecked<Item>[] {
  const calls = choice.calls.filter(({ kind }) => kind !== 'builtin');
  const written = writeParts(reply.wire.parts, { ...choice, calls }, writeItem);
  // Servers refuse a reasoning item that is not followed by the item that it led to.
  const items = written.slice(0, written.findLastIndex((item) => item.type !== 'reasoning') + 1);
  const kept = reply.stored ? items : items.filter((item) => !isOnlyAnId(item));
  // Servers also refuse an item's id without the reasoning that led to it, so the ids go when any reasoning does.
  return kept.length === items.length
    ? items
    : kept.map((item) => (itemKind(item) === 'other' ? item : { ...item, id: undefined }));
}

export function retry(body: Json, replay: Replay<PartsWire>): Json {
  const results: CallOutput[] = [];
  const notes: UserMessage[] = [];
  for (const [index, text] of replay.feedback.entries()) {
    const call = replay.choice.calls[index];
    // The result of a built-in tool has its own shape, such as a screenshot, and cannot carry feedback. So its call is
    // left out, and the feedback goes in a user message.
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

export function withStructuredOutput(body: Json, output: StructuredOutput): Json {
  // OpenAI's strict mode refuses a schema with optional properties.
  const format = { type: 'json_schema', name: SCHEMA_NAME, schema: output.schema, strict: false };
  const text = body.get('text');
  return body.with({
    ...sharedEdits(body, output),
    text: text?.kind === 'object' ? text.with({ format }) : { format },
  });
}

const STORED_HISTORY_FIELDS = ['previous_response_id', 'conversation', 'prompt'];
const STORED_HISTORY_ITEMS = ['item_reference', 'compaction'];

export function forOtherServer(body: Json): Json | undefined {
  const input = body.get('input');
  const items = input?.items() ?? [];
  if (STORED_HISTORY_FIELDS.some((field) => body.get(field)?.parse())) return undefined;
  if (items.some((item) => STORED_HISTORY_ITEMS.includes(textIn(item, 'type')))) return undefined;
  // An item's id refers to the server that made it, and is refused without the reasoning that led to the item.
  const portable = items
    .filter((item) => textIn(item, 'type') !== 'reasoning')
    .map((item) => item.with({ id: undefined }));
  return body.with({ input: input?.kind === 'array' ? portable : input, store: false });
}

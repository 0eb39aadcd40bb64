// Reading what all three protocols have in common.

import { ApiError, readError, unreadable } from '../core/api-error.ts';
import { type Frame, type FrameKind, NO_BYTES } from '../core/frame.ts';
import type { Choice, Reply, Usage } from '../core/reply.ts';
import { Json } from '../util/json/json.ts';
import { asArray, asNumber, asObject, asString, type Fields, isObject, tryParse } from '../util/json/value.ts';
import type { Changes } from './calls.ts';

export function readObject(text: string): Fields {
  const value = tryParse(text);
  if (isObject(value)) return value;
  throw unreadable(`it is not a JSON object but ${JSON.stringify(text.slice(0, 40))}`);
}

/** An error that came with status 200. */
export const errorInReply = (text: string, inStream: boolean): ApiError =>
  new ApiError(502, readError(text), { inStream });

/** Finds the exact text of a parsed value. That is seldom needed, so it is done on demand. */
export type Span = () => Json | undefined;

/** The spans of a list's items, found all at once. */
export function spansIn(list: Span): (index: number) => Json | undefined {
  let spans: Json[] | undefined;
  return (index) => {
    spans ??= list()?.items();
    return spans?.[index];
  };
}

/** A reply that was not streamed, with each entry of the list that holds what the model said. */
export function readBody(
  body: Buffer,
  key: string,
  changes: Changes,
  fewest = 0,
): { envelope: Fields; entries: [Fields, Span][] } {
  const text = body.toString();
  const envelope = readObject(text);
  // Ollama writes an empty list as null, on which SDKs throw.
  const isNull = envelope[key] === null && !envelope.error;
  changes.changed ||= isNull;
  const list = isNull ? [] : envelope[key];
  if (!Array.isArray(list) || list.length < fewest)
    throw envelope.error ? errorInReply(text, false) : unreadable(`it has no ${key}`);
  const spanOf = spansIn(() => Json.read(body).get(key));
  return { envelope, entries: list.map((entry, index) => [asObject(entry), () => spanOf(index)]) };
}

/** A field that should be text, or empty if it is not. */
export const textOf = (value: unknown): string => asString(value) ?? '';

/** The text of a message's content: a string, or a list of parts. */
export const contentText = (content: unknown): string =>
  asString(content) ??
  asArray(content)
    .map((part) => textOf(asObject(part).text))
    .join('');

/** Chat Completions and Responses count tokens alike, under different names. */
export const readOpenAiUsage = (usage: Fields): Usage => ({
  input: asNumber(usage.prompt_tokens ?? usage.input_tokens) ?? 0,
  output: asNumber(usage.completion_tokens ?? usage.output_tokens) ?? 0,
  cachedInput: asNumber(asObject(usage.prompt_tokens_details ?? usage.input_tokens_details).cached_tokens),
  reasoning: asNumber(asObject(usage.completion_tokens_details ?? usage.output_tokens_details).reasoning_tokens),
});

/** A reply with the id, model and usage that every protocol keeps under the same keys of its envelope. */
export function newReply<Wire extends { envelope: Fields }>(
  wire: Wire,
  choices: Choice[],
  readUsage: (usage: Fields) => Usage,
  { changed }: Changes,
): Reply<Wire> {
  const { id, model, usage } = wire.envelope;
  const usageFields = isObject(usage) ? usage : undefined;
  return {
    id: asString(id),
    model: asString(model),
    choices,
    usage: usageFields && readUsage(usageFields),
    usageFields,
    changed,
    wire,
  };
}

/** A frame of the first choice, with no bytes yet. */
export const newFrame = <Data>(kind: FrameKind, data: Data, text = '', waits = false): Frame<Data> => ({
  kind,
  raw: NO_BYTES,
  choice: 0,
  text,
  waits,
  needsRewrite: false,
  data,
});

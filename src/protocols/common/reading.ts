// Helpers for reading the parts of a reply that the protocols have in common.

import { ApiError, readError, unreadable } from '../../core/api-error.ts';
import { type Frame, type FrameKind, NO_BYTES } from '../../core/frame.ts';
import type { Choice, Reply, Usage } from '../../core/reply.ts';
import { Json } from '../../util/json/json.ts';
import { asArray, asNumber, asObject, asString, type Fields, isObject, tryParse } from '../../util/json/value.ts';
import type { Deviations } from './deviations.ts';
import { hasSideEffects } from './provider-tools.ts';

export function readObject(text: string): Fields {
  const value = tryParse(text);
  if (isObject(value)) return value;
  throw unreadable(`it is not a JSON object but ${JSON.stringify(text.slice(0, 40))}`);
}

/** Makes the ApiError for an error that the upstream sent under status 200. */
export const errorInReply = (text: string, inStream: boolean): ApiError =>
  new ApiError(502, readError(text), { inStream });

/** Finds the original text of a parsed value. It is a function because the text is seldom needed and costs a scan. */
export type Span = () => Json | undefined;

/** Returns a function that finds the original text of a list's items. The list is scanned at most once. */
export function spansIn(list: Span): (index: number) => Json | undefined {
  let spans: Json[] | undefined;
  return (index) => {
    spans ??= list()?.items();
    return spans?.[index];
  };
}

/** Parses a reply that was not streamed. `key` names the list that holds the model's output, such as `choices`. */
export function readBody(
  body: Buffer,
  key: string,
  deviations: Deviations,
  minEntries = 0,
): { envelope: Fields; entries: [Fields, Span][] } {
  const text = body.toString();
  const envelope = readObject(text);
  // Ollama writes an empty list as null, which makes SDKs throw.
  const isNull = envelope[key] === null && !envelope.error;
  if (isNull) deviations.note('an empty list is written as null');
  const list = isNull ? [] : envelope[key];
  if (!Array.isArray(list) || list.length < minEntries)
    throw envelope.error ? errorInReply(text, false) : unreadable(`it has no ${key}`);
  const spanOf = spansIn(() => Json.read(body).get(key));
  return { envelope, entries: list.map((entry, index) => [asObject(entry), () => spanOf(index)]) };
}

/** Returns a field that should be a string, or an empty string if it is anything else. */
export const textOf = (value: unknown): string => asString(value) ?? '';

/** Servers written in Python also take `1` and `"true"` as a request for a stream. */
export const isTrue = (value: unknown): boolean => value === true || value === 1 || value === 'true';

/** Returns the text of a message's content, which is either a string or a list of parts. */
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

/**
 * Makes a Reply. Every protocol keeps the id, model and usage under the same keys of its outermost object, the
 * envelope.
 */
export function newReply<Wire extends { envelope: Fields }>(
  wire: Wire,
  choices: Choice[],
  readUsage: (usage: Fields) => Usage,
  deviations: Deviations,
): Reply<Wire> {
  const { id, model, usage } = wire.envelope;
  const usageFields = isObject(usage) ? usage : undefined;
  return {
    id: asString(id),
    model: asString(model),
    choices,
    usage: usageFields && readUsage(usageFields),
    usageFields,
    changed: deviations.first !== undefined,
    unrepeatable:
      choices.every(({ stoppedBy }) => stoppedBy === 'refusal') ||
      choices.some(({ serverCalls }) => serverCalls?.some(hasSideEffects)),
    isFromOllama: wire.envelope.system_fingerprint === 'fp_ollama',
    wire,
  };
}

/** Makes a frame for the first choice. The reader attaches the event's bytes afterwards. */
export const newFrame = <Data>(kind: FrameKind, data: Data, text = '', waits = false): Frame<Data> => ({
  kind,
  raw: NO_BYTES,
  choice: 0,
  text,
  waits,
  needsRewrite: false,
  data,
});

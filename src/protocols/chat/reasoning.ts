// Chat Completions has no field for reasoning, so each server has its own.

import { asArray, asObject, asString, type Fields, isObject } from '../../util/json/value.ts';
import { textOf } from '../common/reading.ts';
import type { Unchecked } from '../common/unchecked.ts';
import { asUnchecked } from '../common/unchecked.ts';
import type { AssistantMessage, ReasoningDetail } from './wire-types.ts';

const REASONING_KEY = /reason|think|thought|signature|^extra_content$/;
/** The other fields of a delta that add up over a stream. */
const OTHER_KEYS = ['refusal', 'images', 'annotations', 'executed_tools'];
const TEXT_KEYS = ['text', 'summary', 'thinking'];

/**
 * Returns the reasoning fields, which a server may require back on the next turn. A message's other extra fields are
 * not replayed, since a server may refuse fields that it does not define.
 */
export const reasoningFields = (message: Unchecked<AssistantMessage>): Fields =>
  Object.fromEntries(Object.entries(message).filter(([key, value]) => value != null && REASONING_KEY.test(key)));

export const reasoningText = (message: Unchecked<AssistantMessage>): string =>
  asString(message.reasoning_content) || asString(message.reasoning) || '';

/**
 * Encrypted reasoning is valid only with the call that follows it, so it must not be sent before that call is accepted.
 */
export const hasEncryptedReasoning = (delta: Unchecked<AssistantMessage>): boolean =>
  asArray(delta.reasoning_details).some(
    (detail) => asUnchecked<ReasoningDetail>(detail).type === 'reasoning.encrypted',
  );

/**
 * Whether the message has Claude's thinking, as a gateway passes it on. Its signature covers the history, and a retry's
 * history includes feedback that the client never saw.
 */
export const isSignedThinking = (message: Unchecked<AssistantMessage>): boolean =>
  asArray(message.thinking_blocks).length > 0 ||
  asArray(message.reasoning_details).some((detail) =>
    asString(asUnchecked<ReasoningDetail>(detail).format)?.startsWith('anthropic'),
  );

/**
 * Joins a piece to the block that it continues, if it does. OpenRouter and LiteLLM stream one block as many entries,
 * and the signature in the last entry is valid only for the whole block.
 */
function joinBlock(block: unknown, piece: unknown): Fields | undefined {
  if (!isObject(block) || !isObject(piece) || block.signature) return undefined;
  const key = TEXT_KEYS.find((name) => typeof block[name] === 'string');
  if (!key || block.type !== piece.type || block.index !== piece.index) return undefined;
  return { ...block, ...piece, [key]: block[key] + textOf(piece[key]) };
}

function appendValue(current: unknown, more: unknown): unknown {
  if (typeof current === 'string' && typeof more === 'string') return current + more;
  if (!Array.isArray(more)) return more;
  const blocks = Array.isArray(current) ? current : [];
  for (const piece of more) {
    const joined = joinBlock(blocks.at(-1), piece);
    blocks[blocks.length - (joined ? 1 : 0)] = joined ?? piece;
  }
  return blocks;
}

/** Adds a delta's reasoning, and whatever else is neither text nor a call, to its message. */
export function appendExtras(message: Fields, delta: Unchecked<AssistantMessage>): void {
  for (const key in delta) {
    const more = (delta as Fields)[key];
    if (more != null && (REASONING_KEY.test(key) || OTHER_KEYS.includes(key)))
      message[key] = appendValue(message[key], more);
  }
  const { audio } = delta;
  if (!isObject(audio)) return;
  const before = asObject(message.audio);
  const joined = (key: string) => textOf(before[key]) + textOf(audio[key]);
  message.audio = { ...before, ...audio, transcript: joined('transcript'), data: joined('data') };
}

// Chat Completions has no field for reasoning, so each server has its own.

import { asArray, asObject, asString, type Fields, isObject } from '../../util/json/value.ts';
import { textOf } from '../wire.ts';

const REASONING_KEY = /reason|think|thought|signature|^extra_content$/;
const TEXT_KEYS = ['text', 'summary', 'thinking'];

/** What a server may demand back on the next turn. It may refuse any other field that it did not define. */
export const reasoningFields = (message: Fields): Fields =>
  Object.fromEntries(Object.entries(message).filter(([key, value]) => value != null && REASONING_KEY.test(key)));

export const reasoningText = (message: Fields): string =>
  asString(message.reasoning_content) || asString(message.reasoning) || '';

/** Encrypted reasoning belongs to the call that follows it. */
export const isSealed = (delta: Fields): boolean =>
  asArray(delta.reasoning_details).some((detail) => asObject(detail).type === 'reasoning.encrypted');

/** Claude's thinking through a gateway. A retry's is signed over feedback that the client never saw. */
export const isSignedThinking = (message: Fields): boolean =>
  asArray(message.thinking_blocks).length > 0 ||
  asArray(message.reasoning_details).some((detail) => asString(asObject(detail).format)?.startsWith('anthropic'));

/** OpenRouter and LiteLLM stream one block as many entries, the last with a signature that holds for the whole only. */
function joinBlock(block: unknown, piece: unknown): Fields | undefined {
  if (!isObject(block) || !isObject(piece) || block.signature) return undefined;
  const key = TEXT_KEYS.find((name) => typeof block[name] === 'string');
  if (!key || block.type !== piece.type || block.index !== piece.index) return undefined;
  return { ...block, ...piece, [key]: block[key] + textOf(piece[key]) };
}

function grow(sofar: unknown, more: unknown): unknown {
  if (typeof sofar === 'string' && typeof more === 'string') return sofar + more;
  if (!Array.isArray(more)) return more;
  const blocks = Array.isArray(sofar) ? sofar : [];
  for (const piece of more) {
    const joined = joinBlock(blocks.at(-1), piece);
    blocks[blocks.length - (joined ? 1 : 0)] = joined ?? piece;
  }
  return blocks;
}

/** Adds a delta's reasoning to that of its message. */
export function growReasoning(message: Fields, delta: Fields): void {
  for (const [key, more] of Object.entries(reasoningFields(delta))) message[key] = grow(message[key], more);
}

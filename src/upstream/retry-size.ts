import { conversationText } from '../protocols/common/conversation-text.ts';
import { textIn } from '../protocols/common/history.ts';
import type { Json } from '../util/json/json.ts';

/** Prose has about four characters to a token. Calls and feedback have more punctuation, and so about three. */
const CHARACTERS_PER_TOKEN = { conversation: 4, added: 3 };

export interface RetrySize {
  /** An estimate of the tokens in the system prompt, the tools, and everything from the user's last message on. */
  neededTokens: number;
  /** The history has messages before the user's last one, which a server would drop first. */
  hasEarlierTurns: boolean;
}

/** In Anthropic's Messages, tool results have the user's role too. */
function isFromUser(message: Json): boolean {
  const blocks = message.get('content')?.items() ?? [];
  return textIn(message, 'role') === 'user' && !blocks.some((block) => textIn(block, 'type') === 'tool_result');
}

const isInstruction = (message: Json) => /^(system|developer)$/.test(textIn(message, 'role'));

/**
 * Works out how much context a retry needs, or returns nothing if it adds nothing to the history. The history is the
 * last of `conversationFields`. `promptTokens` is the server's own count for the first request, if it gave one.
 */
export function sizeOfRetry(
  first: Json,
  retry: Json,
  conversationFields: readonly string[],
  promptTokens: number | undefined,
): RetrySize | undefined {
  const field = conversationFields.at(-1) as string;
  const history = first.get(field);
  const addedBytes = (retry.get(field)?.bytes.length ?? 0) - (history?.bytes.length ?? 0);
  if (addedBytes <= 0) return undefined;

  const messages = history?.items() ?? [];
  const questionAt = messages.findLastIndex(isFromUser);
  const needed = messages.filter((message, index) => index >= questionAt || isInstruction(message));
  const hasEarlierTurns = needed.length < messages.length;
  const estimate = () => {
    const text = conversationText(hasEarlierTurns ? first.with({ [field]: needed }) : first, conversationFields);
    return (text.length + (first.get('tools')?.bytes.length ?? 0)) / CHARACTERS_PER_TOKEN.conversation;
  };
  const before =
    promptTokens && !hasEarlierTurns ? promptTokens : Math.min(estimate(), promptTokens ?? Number.POSITIVE_INFINITY);
  return { neededTokens: before + addedBytes / CHARACTERS_PER_TOKEN.added, hasEarlierTurns };
}

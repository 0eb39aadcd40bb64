import { chat } from './chat/chat.ts';
import { messages } from './messages/messages.ts';
import { ollama } from './ollama/ollama.ts';
import type { Protocol } from './protocol.ts';
import { responses } from './responses/responses.ts';

/** Every protocol that is checked. A path that belongs to none of them gets its errors in the shape of the first. */
export const PROTOCOLS: readonly Protocol[] = [chat, responses, messages, ollama];

import { chat } from './chat/chat.ts';
import { messages } from './messages/messages.ts';
import type { Protocol } from './protocol.ts';
import { responses } from './responses/responses.ts';

export const PROTOCOLS: readonly Protocol[] = [chat, responses, messages];

import type { Protocol } from '../protocol.ts';
import { routingUnderV1 } from '../routing.ts';
import { SSE_FRAMING } from '../sse/framing.ts';
import { toFrames } from './frames.ts';
import { type ChatWire, readReply, writeReply } from './reply.ts';
import { type ChatRequest, narrow, readRequest } from './request.ts';
import { afterEdit, afterRetry, forOtherServer, retry, withStructuredOutput } from './retry.ts';
import { ChatReader } from './stream-reader.ts';
import { ChatWriter } from './stream-writer.ts';
import type { ChatData } from './streamed-choice.ts';

const PATH = '/chat/completions';

/** OpenAI Chat Completions. */
export const chat: Protocol<ChatRequest, ChatWire, ChatData> = {
  name: 'chat',
  path: PATH,
  routing: routingUnderV1(PATH),
  framing: SSE_FRAMING,
  readRequest,
  narrow,
  retry,
  withStructuredOutput,
  forOtherServer,
  conversationFields: ['messages'],
  readReply,
  afterRetry,
  afterEdit,
  toFrames,
  writeReply,
  streamReader: (request) => new ChatReader(request),
  streamWriter: (request) => new ChatWriter(request),
  errorBody: (error) => ({ error }),
};

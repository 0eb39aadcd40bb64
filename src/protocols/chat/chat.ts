import type { Protocol } from '../protocol.ts';
import { afterRetry, type ChatWire, readReply, writeReply } from './reply.ts';
import { type ChatRequest, narrow, readRequest, retry } from './request.ts';
import { ChatReader } from './stream-reader.ts';
import { ChatWriter } from './stream-writer.ts';
import type { ChatData } from './streamed-choice.ts';

/** OpenAI Chat Completions. */
export const chat: Protocol<ChatRequest, ChatWire, ChatData> = {
  name: 'chat',
  path: '/chat/completions',
  readRequest,
  narrow,
  retry,
  readReply,
  afterRetry,
  writeReply,
  streamReader: (request) => new ChatReader(request),
  streamWriter: (request) => new ChatWriter(request),
  errorBody: (error) => ({ error }),
};

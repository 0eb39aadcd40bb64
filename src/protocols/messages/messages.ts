import type { EventData } from '../event-reader.ts';
import type { PartsWire } from '../parts.ts';
import type { Protocol, WireRequest } from '../protocol.ts';
import { errorBody } from './errors.ts';
import { afterRetry, readReply, writeReply } from './reply.ts';
import { narrow, readRequest, retry, toolsInHistory } from './request.ts';
import { MessagesReader } from './stream-reader.ts';
import { MessagesWriter } from './stream-writer.ts';

/** Anthropic Messages. */
export const messages: Protocol<WireRequest, PartsWire, EventData> = {
  name: 'messages',
  path: '/messages',
  readRequest,
  toolsInHistory,
  narrow,
  retry,
  readReply,
  afterRetry,
  writeReply,
  streamReader: (request) => new MessagesReader(request),
  streamWriter: (request) => new MessagesWriter(request),
  errorBody,
};

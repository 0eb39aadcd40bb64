import type { PartsWire } from '../common/parts.ts';
import type { EventData } from '../common/typed-event-reader.ts';
import type { Protocol, WireRequest } from '../protocol.ts';
import { routingUnderV1 } from '../routing.ts';
import { SSE_FRAMING } from '../sse/framing.ts';
import { errorBody } from './errors.ts';
import { toFrames } from './frames.ts';
import { afterRetry, readReply, writeReply } from './reply.ts';
import { narrow, readRequest, toolsInHistory } from './request.ts';
import { forOtherServer, retry, withStructuredOutput } from './retry.ts';
import { MessagesReader } from './stream-reader.ts';
import { MessagesWriter } from './stream-writer.ts';

const PATH = '/messages';
/** OpenAI's Assistants API has a path with the same ending, which only stores a message and is relayed. */
const ASSISTANTS_THREAD_PATH = /\/threads\/[^/]+\/messages$/;

/** Anthropic Messages. */
export const messages: Protocol<WireRequest, PartsWire, EventData> = {
  name: 'messages',
  path: PATH,
  routing: {
    ...routingUnderV1(PATH),
    isCheckedPath: (path) => path.endsWith(PATH) && !ASSISTANTS_THREAD_PATH.test(path),
    ownsPath: ([, resource]) => resource === 'messages',
  },
  framing: SSE_FRAMING,
  readRequest,
  toolsInHistory,
  narrow,
  retry,
  withStructuredOutput,
  forOtherServer,
  conversationFields: ['system', 'messages'],
  readReply,
  afterRetry,
  toFrames,
  writeReply,
  streamReader: (request) => new MessagesReader(request),
  streamWriter: (request) => new MessagesWriter(request),
  errorBody,
};

import type { PartsWire } from '../common/parts.ts';
import type { EventData } from '../common/typed-event-reader.ts';
import type { Protocol } from '../protocol.ts';
import { routingUnderV1 } from '../routing.ts';
import { SSE_FRAMING } from '../sse/framing.ts';
import { toolsInHistory } from './definitions.ts';
import { toFrames } from './frames.ts';
import { readReply, writeReply } from './reply.ts';
import { narrow, type ResponsesRequest, readRequest } from './request.ts';
import { forOtherServer, retry, withStructuredOutput } from './retry.ts';
import { ResponsesReader } from './stream-reader.ts';
import { ResponsesWriter } from './stream-writer.ts';

const PATH = '/responses';

/** OpenAI Responses. */
export const responses: Protocol<ResponsesRequest, PartsWire, EventData> = {
  name: 'responses',
  path: PATH,
  routing: routingUnderV1(PATH),
  framing: SSE_FRAMING,
  readRequest,
  toolsInHistory,
  narrow,
  retry,
  withStructuredOutput,
  forOtherServer,
  conversationFields: ['instructions', 'input'],
  readReply,
  toFrames,
  writeReply,
  streamReader: (request) => new ResponsesReader(request),
  streamWriter: (request) => new ResponsesWriter(request),
  errorBody: (error) => ({ error }),
};

import type { EventData } from '../event-reader.ts';
import type { PartsWire } from '../parts.ts';
import type { Protocol } from '../protocol.ts';
import { toolsInHistory } from './definitions.ts';
import { readReply, writeReply } from './reply.ts';
import { narrow, type ResponsesRequest, readRequest } from './request.ts';
import { retry } from './retry.ts';
import { ResponsesReader } from './stream-reader.ts';
import { ResponsesWriter } from './stream-writer.ts';

/** OpenAI Responses. */
export const responses: Protocol<ResponsesRequest, PartsWire, EventData> = {
  name: 'responses',
  path: '/responses',
  readRequest,
  toolsInHistory,
  narrow,
  retry,
  readReply,
  writeReply,
  streamReader: (request) => new ResponsesReader(request),
  streamWriter: (request) => new ResponsesWriter(request),
  errorBody: (error) => ({ error }),
};

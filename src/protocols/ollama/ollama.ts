import type { Protocol, WireRequest } from '../protocol.ts';
import { errorBody } from './errors.ts';
import { NDJSON_FRAMING } from './framing.ts';
import { type OllamaWire, readReply, writeReply } from './reply.ts';
import { narrow, readRequest } from './request.ts';
import { retry, withStructuredOutput } from './retry.ts';
import { type LineData, OllamaReader } from './stream-reader.ts';
import { OllamaWriter } from './stream-writer.ts';

const API_PATH = /^(\/v1)?\/api\//;
const USES_A_MODEL = /\/api\/(generate|embed|embeddings|show|(de)?tokenize|(experimental\/)?web_(search|fetch))$/;

/** Ollama's own API. */
export const ollama: Protocol<WireRequest, OllamaWire, LineData> = {
  name: 'ollama',
  path: '/chat',
  routing: {
    prefix: '/api',
    upstreamRoot: 'server',
    prefixSegment: /^api$/i,
    isCheckedPath: (path) => path.endsWith('/api/chat'),
    ownsPath: ([first]) => first === 'api',
    // Ollama keeps adding routes, so any that is not known to be harmless counts.
    mayChangeServer: (path) => API_PATH.test(path) && !USES_A_MODEL.test(path),
  },
  framing: NDJSON_FRAMING,
  readRequest,
  narrow,
  retry,
  withStructuredOutput,
  // Nothing in the history is signed or stored upstream.
  forOtherServer: (body) => body,
  conversationFields: ['messages'],
  readReply,
  writeReply,
  streamReader: () => new OllamaReader(),
  streamWriter: (request) => new OllamaWriter(request),
  errorBody,
};

import type { Framing } from '../framing.ts';
import { SseSplitter } from './splitter.ts';

const OPEN_BRACE = 0x7b;

/** Server-sent events, in which Chat Completions, Responses and Messages all stream. */
export const SSE_FRAMING: Framing = {
  contentType: 'text/event-stream',
  matchesContentType: (contentType) => contentType.includes('event-stream'),
  // A JSON reply begins with a brace and an event never does, so the content type need not be trusted.
  isStream: (firstByte) => firstByte !== OPEN_BRACE,
  createSplitter: () => new SseSplitter(),
};

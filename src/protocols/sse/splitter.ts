import { NO_BYTES, type StreamEvent } from '../../core/frame.ts';
import type { StreamSplitter } from '../framing.ts';

const LF = 0x0a;
const CR = 0x0d;
const BYTE_ORDER_MARK = 0xfeff;

/** Returns the value of the line from `start` to `end` if the line is the field `name`. */
function fieldValue(text: string, start: number, end: number, name: string): string | undefined {
  if (!text.startsWith(name, start)) return undefined;
  const colon = start + name.length;
  if (colon === end) return '';
  return text[colon] === ':' ? text.slice(text[colon + 1] === ' ' ? colon + 2 : colon + 1, end) : undefined;
}

function readFields(raw: Buffer): StreamEvent {
  let text = raw.toString();
  if (text.includes('\r')) text = text.replace(/\r\n?/g, '\n');
  let name: string | undefined;
  let data: string | undefined;
  for (let start = 0, end = 0; start < text.length; start = end + 1) {
    end = text.charCodeAt(start) === LF ? start : text.indexOf('\n', start);
    if (end < 0) end = text.length;
    if (end === start) continue;
    // The OpenAI and Anthropic SDKs skip a byte order mark on any line, so a field that follows one must be checked
    // too.
    if (text.charCodeAt(start) === BYTE_ORDER_MARK) start++;
    const line = fieldValue(text, start, end, 'data');
    if (line !== undefined) data = data === undefined ? line : `${data}\n${line}`;
    else name = fieldValue(text, start, end, 'event') ?? name;
  }
  return { raw, name, data: data ?? '' };
}

function indexOrEnd(chunk: Buffer, byte: number, from: number): number {
  const found = chunk[from] === byte ? from : chunk.indexOf(byte, from);
  return found < 0 ? chunk.length : found;
}

/** Cuts a stream into server-sent events. It keeps each event's original bytes, which SSE libraries discard. */
export class SseSplitter implements StreamSplitter {
  pendingBytes = 0;
  #pending: Buffer[] = [];
  #lineIsEmpty = true;
  /** The last chunk ended with a CR, which may be the first half of a CRLF. */
  #afterCr = false;

  push(chunk: Buffer): StreamEvent[] {
    const { length } = chunk;
    const events: StreamEvent[] = [];
    let eventStart = 0;
    for (let at = 0, nextLf = -1, nextCr = -1; at < length; ) {
      if (!this.#afterCr) {
        if (nextLf < at) nextLf = indexOrEnd(chunk, LF, at);
        if (nextCr < at) nextCr = indexOrEnd(chunk, CR, at);
        const lineEnd = Math.min(nextLf, nextCr);
        if (lineEnd > at) this.#lineIsEmpty = false;
        if (lineEnd === length) break;
        at = lineEnd + 1;
        this.#afterCr = lineEnd === nextCr;
        if (this.#afterCr) continue;
      } else if (chunk[at] === LF) at++;
      this.#afterCr = false;

      if (this.#lineIsEmpty) {
        events.push(this.#completeEvent(at - eventStart === length ? chunk : chunk.subarray(eventStart, at)));
        eventStart = at;
      }
      this.#lineIsEmpty = true;
    }
    if (eventStart < length) {
      this.#pending.push(chunk.subarray(eventStart));
      this.pendingBytes += length - eventStart;
    }
    return events;
  }

  end(): StreamEvent | undefined {
    return this.pendingBytes > 0 ? this.#completeEvent(NO_BYTES) : undefined;
  }

  #completeEvent(rest: Buffer): StreamEvent {
    if (this.pendingBytes === 0) return readFields(rest);
    const raw = Buffer.concat([...this.#pending, rest]);
    this.#pending = [];
    this.pendingBytes = 0;
    return readFields(raw);
  }
}

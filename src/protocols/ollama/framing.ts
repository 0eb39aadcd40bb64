import { NO_BYTES, type StreamEvent } from '../../core/frame.ts';
import { writeJson } from '../../util/json/json.ts';
import type { Framing, StreamSplitter } from '../framing.ts';

const LF = 0x0a;

/** Cuts a stream into lines, and keeps each line's original bytes. */
class LineSplitter implements StreamSplitter {
  pendingBytes = 0;
  #pending: Buffer[] = [];

  push(chunk: Buffer): StreamEvent[] {
    const events: StreamEvent[] = [];
    let start = 0;
    for (let end = chunk.indexOf(LF); end >= 0; end = chunk.indexOf(LF, start)) {
      events.push(this.#completeLine(chunk.subarray(start, end + 1)));
      start = end + 1;
    }
    if (start < chunk.length) {
      this.#pending.push(chunk.subarray(start));
      this.pendingBytes += chunk.length - start;
    }
    return events;
  }

  end(): StreamEvent | undefined {
    return this.pendingBytes > 0 ? this.#completeLine(NO_BYTES) : undefined;
  }

  #completeLine(rest: Buffer): StreamEvent {
    const raw = this.pendingBytes === 0 ? rest : Buffer.concat([...this.#pending.splice(0), rest]);
    this.pendingBytes = 0;
    return { raw, name: undefined, data: raw.toString().trim() };
  }
}

/** Newline-delimited JSON, in which each line is one event. */
export const NDJSON_FRAMING: Framing = {
  contentType: 'application/x-ndjson',
  matchesContentType: (contentType) => contentType.includes('ndjson'),
  // A whole reply is also a stream of one line, and Ollama's clients read it as one whatever its content type says.
  isStream: () => true,
  createSplitter: () => new LineSplitter(),
};

/** Python's client also ends a line at the last three of these. */
const LINE_BREAKS = /[\n\r\u0085\u2028\u2029]/g;

/** In valid JSON, a CR or LF can only be white space between values, and the others can only be inside a string. */
const withoutLineBreak = (character: string) =>
  character < ' ' ? ' ' : `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;

/** Writes a value as one line, even if it holds arguments that the model spread over several. */
export const writeLine = (value: unknown): string => `${writeJson(value).replace(LINE_BREAKS, withoutLineBreak)}\n`;

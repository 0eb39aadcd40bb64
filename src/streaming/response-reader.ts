import { ApiError, readError, unreadable } from '../core/api-error.ts';
import type { Frame, StreamEvent } from '../core/frame.ts';
import type { HeaderMap, ResponseHandler, Upstream } from '../core/http.ts';
import { LIMITS } from '../core/limits.ts';
import type { Reply } from '../core/reply.ts';
import type { StreamReader } from '../protocols/protocol.ts';
import { SseSplitter } from '../protocols/sse-splitter.ts';
import { parserError } from '../protocols/upstream-errors.ts';
import { skipSpace } from '../util/json/scan.ts';
import type { ClientRequest } from './client-request.ts';

/** How long a server may take to close a stream after its last event. */
const CLOSING_MS = 1000;

/** Where a stream's frames go. */
export interface FrameSink {
  readonly heldBytes: number;
  /** The upstream has answered 200 with a stream. */
  ready(headers: HeaderMap): void;
  take(frame: Frame): void;
  flush(): Promise<void> | undefined;
}

/** For a response that the client is not shown. */
export const NO_SINK: FrameSink = { heldBytes: 0, ready() {}, take() {}, flush: () => undefined };

class TooLarge extends Error {}

export interface UpstreamReply {
  reply: Reply;
  status: number;
  headers: HeaderMap;
  /** Where the reply was not streamed. */
  body?: Buffer;
  /** The reply came as frames. */
  isStream: boolean;
  /** When a stream's first bytes came, as a `performance.now()` time. */
  firstChunkAt?: number;
  /** The error with which the upstream's parser gave up. */
  refusal?: ApiError;
  /** Reading stopped at the limit. */
  isTooLarge?: boolean;
}

/** Reads one response, streamed or not, into a Reply. */
export class ResponseReader implements ResponseHandler {
  status = 0;
  headers: HeaderMap = {};
  firstChunkAt?: number;
  readonly #clientRequest: ClientRequest;
  readonly #taker: FrameSink;
  readonly #earlierBytes: number;
  /** Until its first byte shows a stream, and for good if it does not. */
  #chunks: Buffer[] = [];
  #isWhole = false;
  #stream?: { splitter: SseSplitter; reader: StreamReader };
  /** The bytes of a whole body, or the text, reasoning and arguments of a stream. */
  #size = 0;
  #closing?: NodeJS.Timeout;
  #stopUpstream?: () => void;

  /** `earlierBytes` is what the request still holds of its earlier attempts. */
  constructor(clientRequest: ClientRequest, taker: FrameSink, earlierBytes = 0) {
    clientRequest.client.holding(earlierBytes);
    this.#earlierBytes = earlierBytes;
    this.#clientRequest = clientRequest;
    this.#taker = taker;
  }

  get isStream(): boolean {
    return this.#stream !== undefined;
  }

  head(status: number, headers: HeaderMap): void {
    this.status = status;
    this.headers = headers;
    this.#isWhole = status >= 300;
    if (this.#mayStream() && !`${headers['content-type']}`.includes('json')) this.#taker.ready(headers);
  }

  data(chunk: Buffer): Promise<void> | undefined {
    if (this.#stream) return this.#readEvents(this.#stream.splitter.push(chunk));
    this.#chunks.push(chunk);
    this.#size += chunk.length;
    this.#weigh(0);
    // Servers mislabel their replies, and answer a request for a stream with JSON, so the first byte decides.
    const first = this.#isWhole ? undefined : chunk[skipSpace(chunk, 0)];
    if (first === undefined) return undefined;
    this.#isWhole = first === 0x7b || !this.#mayStream();
    if (this.#isWhole) return undefined;

    const { protocol, request } = this.#clientRequest;
    this.#stream = { splitter: new SseSplitter(), reader: protocol.streamReader(request) };
    this.firstChunkAt = performance.now();
    this.#taker.ready({ ...this.headers, 'content-type': this.#streamType() });
    this.#size = 0;
    return this.data(Buffer.concat(this.#chunks.splice(0)));
  }

  /** Sends `body`, and reads the response to its end. */
  read(upstream: Upstream, body: Buffer, requestNumber: number): Promise<UpstreamReply> {
    this.#stopUpstream = () => upstream.stop();
    return this.result(upstream.send(body, this, requestNumber));
  }

  /** For a caller that feeds this reader itself. `sending` settles when the response has ended. */
  async result(sending: Promise<void>): Promise<UpstreamReply> {
    try {
      await sending.catch((error) => {
        const brokeOff = error instanceof ApiError && /^upstream_(unreachable|timeout)$/.test(`${error.fields.code}`);
        if (!brokeOff || !this.#stream?.reader.complete) throw error;
      });
      return this.#stream ? this.#endStream(this.#stream) : this.#endWhole();
    } catch (error) {
      if (error instanceof TooLarge) return { ...this.#received(this.#blankReader().reply()), isTooLarge: true };
      const said = error instanceof ApiError && parserError(error);
      if (!said) throw error;
      const reply = (this.#stream?.reader ?? this.#blankReader()).reply();
      const choices = reply.choices.map((choice) => ({ ...choice, calls: [], parserError: said }));
      return { ...this.#received({ ...reply, choices }), refusal: error };
    } finally {
      clearTimeout(this.#closing);
    }
  }

  #mayStream(): boolean {
    return this.status < 300 && (this.#clientRequest.request.stream || this.#isLabelledStream());
  }

  #isLabelledStream(): boolean {
    return `${this.headers['content-type']}`.includes('event-stream');
  }

  #streamType(): HeaderMap[string] {
    return this.#isLabelledStream() ? this.headers['content-type'] : 'text/event-stream';
  }

  #blankReader(): StreamReader {
    return this.#clientRequest.protocol.streamReader(this.#clientRequest.request);
  }

  #weigh(heldBytes: number): void {
    if (Math.max(this.#size, heldBytes) > LIMITS.heldReplyBytes) throw new TooLarge();
    this.#clientRequest.client.holding(this.#earlierBytes + this.#size + heldBytes);
  }

  #readEvents(events: StreamEvent[], isUnended = false): Promise<void> | undefined {
    const { splitter, reader } = this.#stream as { splitter: SseSplitter; reader: StreamReader };
    for (const event of events) {
      for (const frame of reader.read(event)) {
        this.#size += frame.text.length;
        // Nothing may be written after bytes that no blank line ends, so they go out as they came or not at all.
        this.#taker.take(isUnended ? { ...frame, waits: true, kind: frame.data ? frame.kind : 'ending' } : frame);
      }
    }
    this.#weigh(this.#taker.heldBytes + splitter.pendingBytes);
    if (reader.closed) this.#closing ??= setTimeout(() => this.#stopUpstream?.(), CLOSING_MS);
    return this.#taker.flush();
  }

  #endStream({ splitter, reader }: { splitter: SseSplitter; reader: StreamReader }): UpstreamReply {
    const last = splitter.end();
    if (last) this.#readEvents([last], true);
    if (!reader.complete) throw unreadable('the stream broke off before its end');
    return this.#received(reader.reply());
  }

  #endWhole(): UpstreamReply {
    const { status, headers } = this;
    const body = this.#chunks.length === 1 ? (this.#chunks[0] as Buffer) : Buffer.concat(this.#chunks);
    if (status >= 300) throw new ApiError(status, readError(body.toString()), { headers, body });
    return this.#received(this.#clientRequest.protocol.readReply(body, this.#clientRequest.request), body);
  }

  #received(reply: Reply, body?: Buffer): UpstreamReply {
    return {
      reply,
      status: this.status,
      headers: this.headers,
      body,
      isStream: this.isStream,
      firstChunkAt: this.firstChunkAt,
    };
  }
}

import { ApiError, readError, unreadable } from '../core/api-error.ts';
import type { Frame, StreamEvent } from '../core/frame.ts';
import type { HeaderMap, ResponseHandler, Upstream } from '../core/http.ts';
import { LIMITS } from '../core/limits.ts';
import type { Reply } from '../core/reply.ts';
import { offersTools } from '../protocols/common/provider-tools.ts';
import type { StreamSplitter } from '../protocols/framing.ts';
import type { StreamReader } from '../protocols/protocol.ts';
import { parserError } from '../protocols/upstream-errors.ts';
import type { Chunks } from '../util/chunks.ts';
import { afterPendingReads } from '../util/event-loop.ts';
import { skipSpace } from '../util/json/scan.ts';
import type { ClientRequest } from './client-request.ts';

/** How long a server may take to close a stream after its last event. */
const CLOSE_TIMEOUT_MS = 1000;

/** Receives the frames of a streamed response as they are read. */
export interface FrameSink {
  readonly heldBytes: number;
  /** The upstream has answered 200 with a stream. */
  ready(headers: HeaderMap): void;
  take(frame: Frame): void;
  flush(): Promise<void> | undefined;
}

/** The sink for a response that the client must not see. */
export const NO_SINK: FrameSink = { heldBytes: 0, ready() {}, take() {}, flush: () => undefined };

class TooLarge extends Error {}

/** A stream stopped in the way that Ollama's do when its parser fails. */
class LostCall extends ApiError {}
const LOST_CALL = 'the stream stopped before the call';

interface OpenStream {
  splitter: StreamSplitter;
  reader: StreamReader;
}

export interface UpstreamReply {
  reply: Reply;
  status: number;
  headers: HeaderMap;
  /** The response's body, if it was not a stream. */
  body?: Buffer;
  /** The response was a stream, whose frames went to the sink. */
  isStream: boolean;
  /** When a stream's first bytes came, as a `performance.now()` time. */
  firstChunkAt?: number;
  /** The error that the upstream sent because its own parser could not read the model's call. */
  refusal?: ApiError;
  /** The reply exceeded `LIMITS.heldReplyBytes`, so it was not read to its end. */
  isTooLarge?: boolean;
}

/** Reads one response, streamed or not, into a Reply. */
export class ResponseReader implements ResponseHandler {
  status = 0;
  headers: HeaderMap = {};
  firstChunkAt?: number;
  readonly #clientRequest: ClientRequest;
  readonly #sink: FrameSink;
  readonly #earlierBytes: number;
  /** The chunks of a whole body. A stream's chunks are here only until it is known to be a stream. */
  #chunks: Buffer[] = [];
  #isWhole = false;
  #stream?: OpenStream;
  /** The size of a whole body or, for a stream, the length of its text, reasoning and arguments. */
  #size = 0;
  #closeTimer?: NodeJS.Timeout;
  /**
   * Do not replace this with a closure. V8 allocates a function that is assigned to a property in its old generation,
   * where it would keep the whole request alive until a full collection.
   */
  #upstream?: Upstream;

  /** `earlierBytes` is the memory that the request still uses for its earlier attempts. */
  constructor(clientRequest: ClientRequest, sink: FrameSink, earlierBytes = 0) {
    clientRequest.client.holding(earlierBytes);
    this.#earlierBytes = earlierBytes;
    this.#clientRequest = clientRequest;
    this.#sink = sink;
  }

  get isStream(): boolean {
    return this.#stream !== undefined;
  }

  head(status: number, headers: HeaderMap): void {
    this.status = status;
    this.headers = headers;
    this.#isWhole = status >= 300;
    // Keep-alives may start before the first byte, unless the content type says that a whole JSON body will follow.
    const isLabelledWhole = this.#contentType().includes('json') && !this.#isLabelledStream();
    if (this.#mayStream() && !isLabelledWhole) this.#sink.ready(headers);
  }

  data(chunk: Buffer): Promise<void> | undefined {
    if (this.#stream) return this.#readEvents(this.#stream.splitter.push(chunk));
    this.#chunks.push(chunk);
    this.#size += chunk.length;
    this.#accountForMemory(0);
    const firstByte = this.#isWhole ? undefined : chunk[skipSpace(chunk, 0)];
    if (firstByte === undefined) return undefined;
    const { protocol, request } = this.#clientRequest;
    const { framing } = protocol;
    this.#isWhole = !this.#mayStream() || !framing.isStream(firstByte, this.#contentType());
    if (this.#isWhole) return undefined;

    this.#stream = { splitter: framing.createSplitter(), reader: protocol.streamReader(request) };
    this.firstChunkAt = performance.now();
    const contentType = this.#isLabelledStream() ? this.headers['content-type'] : framing.contentType;
    this.#sink.ready({ ...this.headers, 'content-type': contentType });
    this.#size = 0;
    return this.data(Buffer.concat(this.#chunks.splice(0)));
  }

  /** Sends `body`, and reads the response to its end. */
  read(upstream: Upstream, body: Chunks, requestNumber: number): Promise<UpstreamReply> {
    this.#upstream = upstream;
    return this.result(upstream.send(body, this, requestNumber));
  }

  /** Returns the reply to a caller that feeds this reader itself. `sending` settles when the response has ended. */
  async result(sending: Promise<void>): Promise<UpstreamReply> {
    try {
      await sending.catch((error) => {
        // A connection that fails after the reply is complete has lost nothing, so the reply is still used.
        const brokeOff = error instanceof ApiError && /^upstream_(unreachable|timeout)$/.test(`${error.fields.code}`);
        if (!brokeOff || !this.#stream?.reader.complete) throw error;
      });
      await afterPendingReads();
      return this.#stream ? this.#endStream(this.#stream) : this.#endWhole();
    } catch (error) {
      if (error instanceof TooLarge) return { ...this.#toUpstreamReply(this.#emptyReader().reply()), isTooLarge: true };
      if (!(error instanceof ApiError)) throw error;
      const parserMessage = error instanceof LostCall ? LOST_CALL : parserError(error, this.#clientRequest.request);
      if (!parserMessage) throw error;
      const reply = (this.#stream?.reader ?? this.#emptyReader()).reply();
      const choices = reply.choices.map((choice) => ({
        ...choice,
        calls: [],
        finish: 'stop' as const,
        parserError: parserMessage,
      }));
      return { ...this.#toUpstreamReply({ ...reply, choices }), refusal: error };
    } finally {
      clearTimeout(this.#closeTimer);
    }
  }

  #mayStream(): boolean {
    return this.status < 300 && (this.#clientRequest.request.stream || this.#isLabelledStream());
  }

  #isLabelledStream(): boolean {
    return this.#clientRequest.protocol.framing.matchesContentType(this.#contentType());
  }

  #contentType(): string {
    return `${this.headers['content-type'] ?? ''}`;
  }

  #emptyReader(): StreamReader {
    return this.#clientRequest.protocol.streamReader(this.#clientRequest.request);
  }

  #accountForMemory(heldBytes: number): void {
    if (Math.max(this.#size, heldBytes) > LIMITS.heldReplyBytes) throw new TooLarge();
    this.#clientRequest.client.holding(this.#earlierBytes + this.#size + heldBytes);
  }

  #readEvents(events: StreamEvent[], isUnterminated = false): Promise<void> | undefined {
    const { splitter, reader } = this.#stream as OpenStream;
    for (const event of events) {
      for (const frame of reader.read(event)) {
        this.#size += frame.text.length;
        // Anything written after an event that lacks its delimiter would merge with that event. So such an event is
        // never released early: it is sent last, as it came, or not at all.
        this.#sink.take(isUnterminated ? { ...frame, waits: true, kind: frame.data ? frame.kind : 'ending' } : frame);
      }
    }
    this.#accountForMemory(this.#sink.heldBytes + splitter.pendingBytes);
    // Some servers keep the connection open after the last event, which would leave the client waiting.
    if (reader.closed) this.#closeTimer ??= setTimeout(() => this.#upstream?.stop(), CLOSE_TIMEOUT_MS);
    return this.#sink.flush();
  }

  #endStream({ splitter, reader }: OpenStream): UpstreamReply {
    const last = splitter.end();
    if (last) this.#readEvents([last], true);
    const isLost = !last && reader.mayHaveLostCall && offersTools(this.#clientRequest.request);
    if (isLost || !reader.complete) {
      const error = unreadable('the stream broke off before its end');
      throw isLost ? new LostCall(error.status, error.fields) : error;
    }
    return this.#toUpstreamReply(reader.reply());
  }

  #endWhole(): UpstreamReply {
    const { status, headers } = this;
    const body = this.#chunks.length === 1 ? (this.#chunks[0] as Buffer) : Buffer.concat(this.#chunks);
    if (status >= 300) throw new ApiError(status, readError(body.toString()), { headers, body });
    return this.#toUpstreamReply(this.#clientRequest.protocol.readReply(body, this.#clientRequest.request), body);
  }

  #toUpstreamReply(reply: Reply, body?: Buffer): UpstreamReply {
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

import type { StreamEvent } from '../core/frame.ts';

/** Cuts the bytes of one stream into events, wherever the network happened to cut them into chunks. */
export interface StreamSplitter {
  /** The size of the event that has begun and has not ended yet. */
  readonly pendingBytes: number;
  /** Returns the events that this chunk completes. */
  push(chunk: Buffer): StreamEvent[];
  /** Returns the last event if the stream ended without its delimiter. Clients read such an event, so it is checked. */
  end(): StreamEvent | undefined;
}

/** How a protocol delimits the events of a streamed reply. */
export interface Framing {
  /** The content type of the streams that we send, where the upstream gave none that fits. */
  contentType: string;
  /** Whether a response's content type announces a stream in this framing. */
  matchesContentType(contentType: string): boolean;
  /**
   * Tells a stream from a whole body, for a response that could be either. Servers mislabel their replies, and some
   * answer a request for a stream with a whole body. `firstByte` is the first byte that is not white space.
   */
  isStream(firstByte: number, contentType: string): boolean;
  createSplitter(): StreamSplitter;
}

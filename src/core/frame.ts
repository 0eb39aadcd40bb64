/**
 * - `opening`: begins the reply.
 * - `text`, `reasoning`: a piece of it, or the structure around the pieces.
 * - `call`: begins a call. `arguments`: any later part of one.
 * - `ending`: ends a choice or the reply.
 * - `other`: pings, the upstream's own tools, and whatever else cannot hold a call.
 */
export type FrameKind = 'opening' | 'text' | 'reasoning' | 'call' | 'arguments' | 'ending' | 'other';

/** Bytes of a stream with their neutral meaning. An event with several meanings is several frames. */
export interface Frame<Data = unknown> {
  kind: FrameKind;
  /** The event as it came. Of one event's frames only the last has it; the others are empty. */
  raw: Buffer;
  choice: number;
  /** What it adds to the text, reasoning or arguments. */
  text: string;
  /** It is not worth sending, or not safe to send, until a later frame is sent. */
  waits: boolean;
  /** `raw` breaks the protocol, so the frame must be written anew. */
  needsRewrite: boolean;
  /** What its protocol needs to write it anew. */
  data: Data;
}

export const NO_BYTES: Buffer = Buffer.alloc(0);

/** One server-sent event. */
export interface StreamEvent {
  raw: Buffer;
  name: string | undefined;
  /** Empty for a comment. */
  data: string;
}

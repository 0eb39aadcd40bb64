/**
 * - `opening`: begins the reply.
 * - `text`, `reasoning`: a piece of it, or the structure around the pieces.
 * - `call`: begins a call. `arguments`: any later part of one.
 * - `ending`: ends a choice or the reply.
 * - `other`: pings, the upstream's own tools, and whatever else cannot hold a call.
 */
export type FrameKind = 'opening' | 'text' | 'reasoning' | 'call' | 'arguments' | 'ending' | 'other';

/** A piece of a stream with its protocol-neutral meaning. An event that has several meanings becomes several frames. */
export interface Frame<Data = unknown> {
  kind: FrameKind;
  /** The event's original bytes. If an event became several frames, only the last has them and the others are empty. */
  raw: Buffer;
  choice: number;
  /** What the frame adds to the text, the reasoning or a call's arguments. */
  text: string;
  /** The frame is sent only together with a later one, because alone it would be useless or unsafe to send. */
  waits: boolean;
  /** `raw` breaks the protocol, so the frame must be written anew. */
  needsRewrite: boolean;
  /** Whatever the protocol's writer needs in order to write the frame anew. */
  data: Data;
}

export const NO_BYTES: Buffer = Buffer.alloc(0);

/** One event of a stream, as the protocol's framing delimits it. */
export interface StreamEvent {
  raw: Buffer;
  /** The event's name, if the framing has names and the server gave one. */
  name: string | undefined;
  /** The event's payload. It is empty for an event that has none, such as a comment. */
  data: string;
}

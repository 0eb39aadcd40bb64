import type { Frame } from '../core/frame.ts';
import type { HeaderMap } from '../core/http.ts';
import type { FrameSink } from './response-reader.ts';

/** Keeps a stream's frames from the client until it is known whether the client should get this reply at all. */
export class DeferredFrames implements FrameSink {
  heldBytes = 0;
  readonly #frames: Frame[] = [];
  #headers?: HeaderMap;
  #needsRewrite = false;

  ready(headers: HeaderMap): void {
    this.#headers = headers;
  }

  take(frame: Frame): void {
    // A stream that is written anew takes its arguments from the reply, and not from these frames.
    if (this.#needsRewrite && frame.kind === 'arguments') return;
    this.#needsRewrite ||= frame.needsRewrite;
    this.#frames.push(frame);
    this.heldBytes += frame.raw.length;
  }

  flush(): undefined {}

  replayTo(sink: FrameSink): void {
    if (this.#headers) sink.ready(this.#headers);
    for (const frame of this.#frames) sink.take(frame);
  }
}

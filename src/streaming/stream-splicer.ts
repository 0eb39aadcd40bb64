import type { ApiError } from '../core/api-error.ts';
import type { Frame } from '../core/frame.ts';
import type { Client, HeaderMap } from '../core/http.ts';
import type { Reply } from '../core/reply.ts';
import type { ModelRequest } from '../core/request.ts';
import type { StreamWriter } from '../protocols/protocol.ts';
import { ClientStream } from './client-stream.ts';
import { FrameBuffer } from './frame-buffer.ts';
import { rewriteStream } from './rewrite-stream.ts';

/** A write this large is sent before more is gathered. */
const LARGE_BYTES = 64 * 1024;

/** Forwards, holds, cuts and splices the frames of a request's attempts into the one stream that its client gets. */
export class StreamSplicer {
  readonly #writer: StreamWriter;
  readonly #line: ClientStream;
  readonly #newHold: () => FrameBuffer;
  #hold: FrameBuffer;
  #opening?: Frame;
  #hasSentFrames = false;
  /** The choices of which the client has text from a rejected attempt. */
  readonly #shown = new Set<number>();

  constructor(writer: StreamWriter, client: Client, request: ModelRequest, holdsText: boolean) {
    this.#writer = writer;
    this.#line = new ClientStream(client, () => writer.keepAlive(this.#opening));
    this.#newHold = () => new FrameBuffer(request, (choice) => holdsText || this.#shown.has(choice));
    this.#hold = this.#newHold();
  }

  get begun(): boolean {
    return this.#line.begun;
  }

  get heldBytes(): number {
    return this.#hold.size;
  }

  /** Whether the client has any of this attempt, or would have once it is rejected. */
  get showsAttempt(): boolean {
    const { frames, cut } = this.#hold.salvage();
    return this.#hasSentFrames || frames.length > 0 || cut !== undefined;
  }

  ready(headers: HeaderMap): void {
    this.#line.ready(headers);
  }

  take(frame: Frame): void {
    if (frame.kind === 'opening') this.#opening = frame;
    if (frame.needsRewrite) this.#writer.edit();
    for (const free of this.#hold.add(frame)) this.#send(free);
  }

  flush(): Promise<void> | undefined {
    return this.#line.flush();
  }

  /** Ends a rejected attempt and gets ready for the next. */
  discard({ choices }: Reply): void {
    const { frames, cut } = this.#hold.salvage();
    for (const choice of choices.keys()) if (this.#hold.released(choice) > 0) this.#shown.add(choice);
    if (frames.length > 0 || cut) this.#writer.edit();
    for (const frame of frames) {
      this.#send(frame);
      if (frame.kind === 'text' && frame.text) this.#shown.add(frame.choice);
    }
    if (cut) {
      this.#line.add(this.#writer.text(cut.choice, cut.text));
      this.#shown.add(cut.choice);
    }
    this.#line.add(this.#writer.abandon());
    this.#line.flush();
    this.#hold = this.#newHold();
  }

  /** `streamed` is the reply as its frames tell it, if it came as frames. */
  async deliver(reply: Reply, streamed: Reply | undefined): Promise<void> {
    this.#line.settle();
    const isUntouched = streamed && !reply.changed && this.#writer.verbatim;
    const pieces = isUntouched
      ? this.#hold.bytes()
      : rewriteStream(this.#writer, this.#hold.frames(), reply, this.#newTexts(reply, streamed));
    for (const piece of pieces) {
      this.#line.add(piece);
      if (piece.length > LARGE_BYTES) await this.#line.send();
    }
    this.#line.end();
  }

  fail({ fields }: ApiError): void {
    this.#line.settle();
    this.#writer.edit();
    this.#line.add(this.#writer.error(fields, this.#opening));
    this.#line.end();
  }

  /** The response is sent some other way. */
  close(): void {
    this.#line.settle();
  }

  #send(frame: Frame): void {
    this.#hasSentFrames = true;
    this.#line.add(this.#writer.frame(frame));
  }

  #newTexts({ choices }: Reply, streamed: Reply | undefined): Map<number, string> {
    const texts = new Map<number, string>();
    for (const [index, { text, calls }] of choices.entries()) {
      // Beside valid calls a retry's text would only repeat what the client has, but an answer must reach it.
      if (this.#shown.has(index)) texts.set(index, calls.length > 0 || !/\S/.test(text) ? '' : `\n\n${text}`);
      else if (text !== streamed?.choices[index]?.text) texts.set(index, text.slice(this.#hold.released(index)));
    }
    return texts;
  }
}

import type { ApiError } from '../core/api-error.ts';
import type { Frame } from '../core/frame.ts';
import type { Client, HeaderMap } from '../core/http.ts';
import type { Reply } from '../core/reply.ts';
import type { ModelRequest } from '../core/request.ts';
import type { StreamWriter, Withheld } from '../protocols/protocol.ts';
import { ClientStream } from './client-stream.ts';
import { FrameBuffer } from './frame-buffer.ts';
import { rewriteStream } from './rewrite-stream.ts';

/**
 * After a piece this large we wait for the client to read, so that a long reply is not queued in memory all at once.
 */
const LARGE_PIECE_BYTES = 64 * 1024;

/** Joins the frames of all of a request's attempts into the one stream that the client gets. */
export class StreamSplicer {
  readonly #writer: StreamWriter;
  readonly #stream: ClientStream;
  readonly #request: ModelRequest;
  readonly #holdsText: boolean;
  #buffer: FrameBuffer;
  #opening?: Frame;
  readonly #withheld: Withheld = { isRetrying: false };
  #hasSentFrames = false;
  /** The choices for which the client has already received text from a rejected attempt. */
  readonly #choicesWithRejectedText = new Set<number>();

  constructor(writer: StreamWriter, client: Client, request: ModelRequest, holdsText: boolean) {
    this.#writer = writer;
    this.#stream = new ClientStream(client, () => writer.keepAlive(this.#opening, this.#withheld));
    this.#request = request;
    this.#holdsText = holdsText;
    this.#buffer = this.#newBuffer();
  }

  get begun(): boolean {
    return this.#stream.begun;
  }

  get heldBytes(): number {
    return this.#buffer.size;
  }

  /** Whether the client has received any of this attempt, or would receive some if the attempt were discarded now. */
  get showsAttempt(): boolean {
    const { frames, partial } = this.#buffer.safePrefix();
    return this.#hasSentFrames || frames.length > 0 || partial !== undefined;
  }

  ready(headers: HeaderMap): void {
    this.#stream.ready(headers);
  }

  noteRetry(): void {
    this.#withheld.isRetrying = true;
  }

  take(frame: Frame): void {
    if (frame.kind !== 'other') this.#withheld.firstFrame ??= frame;
    if (frame.kind === 'opening') this.#opening = frame;
    if (frame.needsRewrite) this.#writer.startRewriting();
    for (const released of this.#buffer.add(frame)) this.#send(released);
  }

  flush(): Promise<void> | undefined {
    return this.#stream.flush();
  }

  /** Ends a rejected attempt and gets ready for the next. */
  discard({ choices }: Reply): void {
    const { frames, partial } = this.#buffer.safePrefix();
    for (const choice of choices.keys())
      if (this.#buffer.releasedLength(choice) > 0) this.#choicesWithRejectedText.add(choice);
    if (frames.length > 0 || partial) this.#writer.startRewriting();
    for (const frame of frames) {
      this.#send(frame);
      if (frame.kind === 'text' && frame.text) this.#choicesWithRejectedText.add(frame.choice);
    }
    if (partial) {
      this.#stream.add(this.#writer.text(partial.choice, partial.text));
      this.#choicesWithRejectedText.add(partial.choice);
    }
    this.#stream.add(this.#writer.closeRejectedAttempt());
    this.#stream.flush();
    this.#buffer = this.#newBuffer();
  }

  /**
   * Sends the rest of an accepted reply. `streamed` is the reply before any repair, if there are frames of it. Those
   * are the buffered ones, unless the upstream sent a whole body and `frames` stands in for them.
   */
  async deliver(reply: Reply, streamed: Reply | undefined, frames?: Frame[]): Promise<void> {
    this.#stream.stopKeepAlive();
    const isUntouched = streamed && !frames && !reply.changed && this.#writer.verbatim;
    const pieces = isUntouched
      ? this.#buffer.bytes()
      : rewriteStream(this.#writer, frames ?? this.#buffer.frames(), reply, this.#replacementTexts(reply, streamed));
    for (const piece of pieces) {
      this.#stream.add(piece);
      if (piece.length > LARGE_PIECE_BYTES) await this.#stream.send();
    }
    this.#stream.end();
  }

  fail({ fields }: ApiError): void {
    this.#stream.stopKeepAlive();
    this.#writer.startRewriting();
    this.#stream.add(this.#writer.error(fields, this.#opening));
    this.#stream.end();
  }

  /** Stops the keep-alives, because the response will not be a stream after all. */
  close(): void {
    this.#stream.stopKeepAlive();
  }

  #newBuffer(): FrameBuffer {
    return new FrameBuffer(this.#request, (choice) => this.#holdsText || this.#choicesWithRejectedText.has(choice));
  }

  #send(frame: Frame): void {
    this.#hasSentFrames = true;
    this.#stream.add(this.#writer.frame(frame));
  }

  /** Returns, for each choice whose buffered text frames must not be sent, the text to send in their place. */
  #replacementTexts({ choices }: Reply, streamed: Reply | undefined): Map<number, string> {
    const texts = new Map<number, string>();
    for (const [index, { text, calls }] of choices.entries()) {
      // If a retry has calls, its text would only repeat what the client already has. Without calls the text is the
      // model's answer, and must be delivered.
      if (this.#choicesWithRejectedText.has(index))
        texts.set(index, calls.length > 0 || !/\S/.test(text) ? '' : `\n\n${text}`);
      else if (text !== streamed?.choices[index]?.text)
        texts.set(index, text.slice(this.#buffer.releasedLength(index)));
    }
    return texts;
  }
}

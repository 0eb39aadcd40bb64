import type { Transform } from 'node:stream';
import type { Dispatcher } from 'undici';
import { unreadable } from '../core/api-error.ts';
import type { HeaderMap, ResponseHandler } from '../core/http.ts';
import { decoderFor } from './decoding.ts';
import { redirectError } from './errors.ts';
import { forClient } from './headers.ts';

/** The connection failed. `cause` is undici's error. */
export class ConnectionFailed extends Error {}

const STOPPED = new Error('stopped');

/** One request to the upstream: feeds its response to a receiver, at the receiver's pace. */
export class DispatchHandler implements Dispatcher.DispatchHandler {
  readonly ended: Promise<void>;
  hasAnswered = false;
  readonly #receiver: ResponseHandler;
  readonly #decodes: boolean;
  #resolve!: () => void;
  #reject!: (error: unknown) => void;
  #controller?: Dispatcher.DispatchController;
  #decoder?: Transform;
  #isOver = false;

  constructor(receiver: ResponseHandler, decodes: boolean) {
    this.#receiver = receiver;
    this.#decodes = decodes;
    this.ended = new Promise((resolve, reject) => {
      this.#resolve = resolve;
      this.#reject = reject;
    });
  }

  /** Ends it now: with `error`, or as if the response had ended here. */
  stop(error?: unknown): void {
    if (this.#isOver) return;
    this.#isOver = true;
    if (error) this.#reject(error);
    else this.#resolve();
    this.#decoder?.destroy();
    this.#controller?.abort(STOPPED);
  }

  onRequestStart(controller: Dispatcher.DispatchController): void {
    this.#controller = controller;
    if (this.#isOver) controller.abort(STOPPED);
  }

  onResponseStart(controller: Dispatcher.DispatchController, status: number, received: HeaderMap): void {
    if (status < 200) return;
    this.hasAnswered = true;
    try {
      if (status >= 300 && status < 400 && status !== 304) throw redirectError(status, received.location);
      const headers = forClient(received);
      if (this.#decodes) this.#decode(headers, controller);
      else if (received['content-length']) headers['content-length'] = received['content-length'];
      this.#receiver.head(status, headers);
    } catch (error) {
      this.stop(error);
    }
  }

  onResponseData(controller: Dispatcher.DispatchController, chunk: Buffer): void {
    if (!this.#decoder) this.#pass(chunk, controller);
    else if (!this.#decoder.write(chunk)) controller.pause();
  }

  onResponseEnd(): void {
    this.#controller = undefined;
    if (this.#decoder) this.#decoder.end();
    else this.stop();
  }

  onResponseError(_controller: Dispatcher.DispatchController, cause: Error): void {
    this.#controller = undefined;
    if (!this.#isOver) this.stop(new ConnectionFailed(cause.message, { cause }));
  }

  #decode(headers: HeaderMap, controller: Dispatcher.DispatchController): void {
    const decoder = decoderFor(headers['content-encoding']);
    if (!decoder) return;
    delete headers['content-encoding'];
    this.#decoder = decoder
      .on('data', (chunk) => this.#pass(chunk, decoder))
      .on('drain', () => controller.resume())
      .on('end', () => this.stop())
      .on('error', ({ message }) => this.stop(unreadable(`it does not decompress (${message})`)));
  }

  #pass(chunk: Buffer, source: { pause(): void; resume(): void }): void {
    if (this.#isOver) return;
    try {
      const caughtUp = this.#receiver.data(chunk);
      if (!caughtUp) return;
      source.pause();
      caughtUp.then(
        () => this.#isOver || source.resume(),
        (error) => this.stop(error),
      );
    } catch (error) {
      this.stop(error);
    }
  }
}

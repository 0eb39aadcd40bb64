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

/** Receives undici's callbacks for one request, and feeds the response to a handler no faster than it can take it. */
export class DispatchHandler implements Dispatcher.DispatchHandler {
  readonly ended: Promise<void>;
  hasAnswered = false;
  readonly #handler: ResponseHandler;
  readonly #decompresses: boolean;
  #resolve!: () => void;
  #reject!: (error: unknown) => void;
  #controller?: Dispatcher.DispatchController;
  #decoder?: Transform;
  #hasEnded = false;

  constructor(handler: ResponseHandler, decompresses: boolean) {
    this.#handler = handler;
    this.#decompresses = decompresses;
    this.ended = new Promise((resolve, reject) => {
      this.#resolve = resolve;
      this.#reject = reject;
    });
  }

  /**
   * Ends the request now. It fails with `error` if one is given, and otherwise ends as if the response were complete.
   */
  stop(error?: unknown): void {
    if (this.#hasEnded) return;
    this.#hasEnded = true;
    if (error) this.#reject(error);
    else this.#resolve();
    this.#decoder?.destroy();
    this.#controller?.abort(STOPPED);
  }

  onRequestStart(controller: Dispatcher.DispatchController): void {
    this.#controller = controller;
    if (this.#hasEnded) controller.abort(STOPPED);
  }

  onResponseStart(controller: Dispatcher.DispatchController, status: number, received: HeaderMap): void {
    if (status < 200) return;
    this.hasAnswered = true;
    try {
      if (status >= 300 && status < 400 && status !== 304) throw redirectError(status, received.location);
      const headers = forClient(received);
      if (this.#decompresses) this.#decode(headers, controller);
      else if (received['content-length']) headers['content-length'] = received['content-length'];
      this.#handler.head(status, headers);
    } catch (error) {
      this.stop(error);
    }
  }

  onResponseData(controller: Dispatcher.DispatchController, chunk: Buffer): void {
    if (!this.#decoder) this.#forward(chunk, controller);
    else if (!this.#decoder.write(chunk)) controller.pause();
  }

  onResponseEnd(): void {
    this.#controller = undefined;
    if (this.#decoder) this.#decoder.end();
    else this.stop();
  }

  onResponseError(_controller: Dispatcher.DispatchController, cause: Error): void {
    this.#controller = undefined;
    if (!this.#hasEnded) this.stop(new ConnectionFailed(cause.message, { cause }));
  }

  #decode(headers: HeaderMap, controller: Dispatcher.DispatchController): void {
    const decoder = decoderFor(headers['content-encoding']);
    if (!decoder) return;
    delete headers['content-encoding'];
    this.#decoder = decoder
      .on('data', (chunk) => this.#forward(chunk, decoder))
      .on('drain', () => controller.resume())
      .on('end', () => this.stop())
      .on('error', ({ message }) => this.stop(unreadable(`it does not decompress (${message})`)));
  }

  #forward(chunk: Buffer, source: { pause(): void; resume(): void }): void {
    if (this.#hasEnded) return;
    try {
      const caughtUp = this.#handler.data(chunk);
      if (!caughtUp) return;
      source.pause();
      caughtUp.then(
        () => this.#hasEnded || source.resume(),
        (error) => this.stop(error),
      );
    } catch (error) {
      this.stop(error);
    }
  }
}

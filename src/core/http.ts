// The client and the upstream are interfaces here, so that the code between them does no I/O of its own.
import type { Chunks } from '../util/chunks.ts';

export type HeaderMap = Record<string, string | string[] | undefined>;

/** The methods that change nothing on a server. */
export const READING_METHODS = ['GET', 'HEAD', 'OPTIONS'];

/**
 * Receives one response as it arrives. Throwing cancels the request, and a returned promise pauses it until it settles.
 */
export interface ResponseHandler {
  head(status: number, headers: HeaderMap): void;
  data(chunk: Buffer): Promise<void> | undefined;
}

/** Sends requests to the model server on behalf of one client request. */
export interface Upstream {
  /** Resolves when the response has ended. Rejects with an ApiError, or with what the handler threw. */
  send(body: Chunks, handler: ResponseHandler, attempt: number): Promise<void>;
  /** Stops the response in progress, as if it had ended there. */
  stop(): void;
}

/** Writes the one response to a client's request. */
export interface Client {
  /** How long a stream may be silent before the client is sent a keep-alive, if not for the usual time. */
  readonly keepAliveMs?: number;
  /** Sends the whole response at once. */
  respond(status: number, headers: HeaderMap, body: Buffer | string): void;
  /** Sends the head of a response whose body follows through `write` and `end`. */
  open(status: number, headers: HeaderMap): void;
  write(bytes: Buffer): void;
  /** If the client reads more slowly than we write, returns a promise that resolves when it has caught up. */
  drained(): Promise<void> | undefined;
  end(bytes?: Buffer): void;
  /**
   * Closes the connection. Once the upstream's own bytes have been relayed, this is the only way to signal a failure.
   */
  abort(): void;
  /**
   * Reports how many bytes of replies are now buffered for this client. Throws an ApiError if the budget has no room.
   */
  holding(bytes: number): void;
}

// The two ends of a request as interfaces, so that the code between them does no I/O of its own.

export type HeaderMap = Record<string, string | string[] | undefined>;

/** Takes one response as it arrives. Throwing cancels the request, and returning a promise pauses it until then. */
export interface ResponseHandler {
  head(status: number, headers: HeaderMap): void;
  data(chunk: Buffer): Promise<void> | undefined;
}

/** The way to the model server, for one client request. */
export interface Upstream {
  /** Resolves when the response has ended. Rejects with an ApiError, or with what the receiver threw. */
  send(body: Buffer, receiver: ResponseHandler, attempt: number): Promise<void>;
  /** Stops the response in progress, as if it had ended there. */
  stop(): void;
}

export interface Client {
  /** The whole response at once. */
  respond(status: number, headers: HeaderMap, body: Buffer | string): void;
  open(status: number, headers: HeaderMap): void;
  write(bytes: Buffer): void;
  /** Undefined unless the client reads more slowly than we write. */
  drained(): Promise<void> | undefined;
  end(bytes?: Buffer): void;
  /** Cuts the connection, which is all that is left when bytes that are not ours have been relayed. */
  abort(): void;
  /** Says how much of the reply is held for it now. Throws an ApiError if there is no room. */
  holding(bytes: number): void;
}

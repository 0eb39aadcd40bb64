import type { ApiError, ErrorFields } from '../core/api-error.ts';
import type { Frame, StreamEvent } from '../core/frame.ts';
import type { Call, Choice, Reply } from '../core/reply.ts';
import type { ModelRequest, Narrowing } from '../core/request.ts';
import type { Tool } from '../core/tool.ts';
import type { Json } from '../util/json/json.ts';

/** A request with the body that it was read from. */
export interface WireRequest extends ModelRequest {
  body: Json;
  /** The refusal of a request whose calls would get past the check. */
  uncheckable?: ApiError;
}

/** Turns one streamed reply into frames and, in the end, a Reply. It throws an ApiError at an error event. */
export interface StreamReader<Wire = unknown, Data = unknown> {
  read(event: StreamEvent): Frame<Data>[];
  /** The reply has ended, although more events may trail it. */
  readonly complete: boolean;
  /** The stream's very last event has come. */
  readonly closed: boolean;
  /** The reply so far. */
  reply(): Reply<Wire>;
}

/** Writes the one stream that the client gets, however many attempts it is made of. */
export interface StreamWriter<Wire = unknown, Data = unknown> {
  /** While this holds, the client has had nothing but one attempt's own bytes. */
  readonly verbatim: boolean;
  /** Ends `verbatim`: from now on frames are written anew and renumbered. */
  edit(): void;
  frame(frame: Frame<Data>): Buffer | string;
  /** Begins the stream, unless it has begun. */
  open(reply: Reply<Wire>): string;
  /** Adds the last of an attempt's text, which may be empty, and closes it. */
  text(choice: number, text: string): string;
  call(choice: number, call: Call, reply: Reply<Wire>): string;
  /** Closes whatever a rejected attempt left open. */
  abandon(): string;
  end(reply: Reply<Wire>): string;
  /** Something that keeps the client waiting. `opening` is the frame that would begin the stream. */
  keepAlive(opening: Frame<Data> | undefined): string;
  error(error: ErrorFields, opening: Frame<Data> | undefined): string;
}

/** A rejected choice as it is shown to the model again. */
export interface Replay<Wire = unknown> {
  reply: Reply<Wire>;
  position: number;
  /** The choice, made legal for a history. */
  choice: Choice;
  /** One result for each call or, where there is no call, one message. */
  feedback: string[];
}

/** Wire to neutral and back. A protocol decides nothing. */
export interface Protocol<Asked extends WireRequest = WireRequest, Wire = unknown, Data = unknown> {
  name: string;
  /** Under the base URL. */
  path: string;
  readRequest(body: Json): Asked;
  /** Definitions that the history brings. Finding them parses it, so it is done only for an unknown name. */
  toolsInHistory?(request: Asked): Tool[];
  narrow(request: Asked, narrowing: Narrowing): Json;
  /** `body` with a rejected attempt and its feedback added to the history. */
  retry(body: Json, replay: Replay<Wire>): Json;
  readReply(body: Buffer, request: Asked): Reply<Wire>;
  /** A retry's reply with whatever must come from the first attempt for the client's next turn to work. */
  afterRetry?(reply: Reply<Wire>, first: Reply<Wire>): Reply<Wire>;
  writeReply(reply: Reply<Wire>, request: Asked): string;
  streamReader(request: Asked): StreamReader<Wire, Data>;
  streamWriter(request: Asked): StreamWriter<Wire, Data>;
  errorBody(error: ErrorFields): unknown;
}

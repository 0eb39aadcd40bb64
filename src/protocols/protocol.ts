import type { ApiError, ErrorFields } from '../core/api-error.ts';
import type { Frame, StreamEvent } from '../core/frame.ts';
import type { Call, Choice, Reply } from '../core/reply.ts';
import type { ModelRequest, Narrowing } from '../core/request.ts';
import type { Tool } from '../core/tool.ts';
import type { Json } from '../util/json/json.ts';
import type { Framing } from './framing.ts';
import type { Routing } from './routing.ts';

/** A request with the body that it was read from. */
export interface WireRequest extends ModelRequest {
  body: Json;
  /** This is set if the request's calls would bypass the check. It is the error with which to refuse the request. */
  uncheckable?: ApiError;
}

/** Turns one streamed reply into frames and, in the end, a Reply. It throws an ApiError at an error event. */
export interface StreamReader<Wire = unknown, Data = unknown> {
  read(event: StreamEvent): Frame<Data>[];
  /** The reply has ended, although more events may trail it. */
  readonly complete: boolean;
  /** The stream's very last event has been read. */
  readonly closed: boolean;
  /** If the stream ends here, it ends as Ollama's does when its parser fails, which is without an error. */
  readonly mayHaveLostCall?: boolean;
  /** Returns the reply as far as it has been read. */
  reply(): Reply<Wire>;
}

/** What a waiting client has not been sent. */
export interface Withheld<Data = unknown> {
  /** The first frame of any attempt that is more than a comment or a ping. */
  firstFrame?: Frame<Data>;
  /** A further request is under way, of which the client may see nothing. */
  isRetrying: boolean;
}

/** Writes the one stream that the client gets, however many attempts it is made of. */
export interface StreamWriter<Wire = unknown, Data = unknown> {
  /** This is true as long as the client has received nothing but the original bytes of a single attempt. */
  readonly verbatim: boolean;
  /** Turns `verbatim` off, so that from now on frames are written anew and renumbered. */
  startRewriting(): void;
  frame(frame: Frame<Data>): Buffer | string;
  /** Returns the events that begin the stream, or nothing if it has already begun. */
  open(reply: Reply<Wire>): string;
  /** Returns the events that add the rest of an attempt's text, which may be empty, and close the text. */
  text(choice: number, text: string): string;
  call(choice: number, call: Call, reply: Reply<Wire>): string;
  /** Returns the events that close whatever a rejected attempt left open. */
  closeRejectedAttempt(): string;
  end(reply: Reply<Wire>): string;
  /**
   * Returns something that stops a waiting client from timing out. `opening` is the frame that would begin the stream.
   */
  keepAlive(opening: Frame<Data> | undefined, withheld: Withheld<Data>): string;
  error(error: ErrorFields, opening: Frame<Data> | undefined): string;
}

/** A rejected choice as it is shown to the model again. */
export interface Replay<Wire = unknown> {
  reply: Reply<Wire>;
  /** The index of the choice in the reply. */
  position: number;
  /** The choice, adjusted so that servers accept it as part of a history. */
  choice: Choice;
  /** One tool result for each call or, if the choice has no call, a single user message. */
  feedback: string[];
}

/** Asks for the answer as JSON of a given schema, which servers enforce with a grammar. */
export interface StructuredOutput {
  schema: object;
  /** The most likely token is taken at each step, whatever sampling the client asked for. */
  greedy: boolean;
}

/**
 * Translates between one API's wire format and the neutral types of `core/`. It never decides whether a call is valid.
 * To add a protocol, give it a folder and list it in protocols.ts.
 */
export interface Protocol<ParsedRequest extends WireRequest = WireRequest, Wire = unknown, Data = unknown> {
  name: string;
  /** The path of the checked route, without the routing's prefix. */
  path: string;
  routing: Routing;
  framing: Framing;
  readRequest(body: Json): ParsedRequest;
  /**
   * Returns the tools that the history defines. This parses the history, so it is called only for an unknown tool name.
   */
  toolsInHistory?(request: ParsedRequest): Tool[];
  /** Returns the request's body with the changes that rules ask for. */
  narrow(request: ParsedRequest, narrowing: Narrowing): Json;
  /** Returns `body` with a rejected attempt and its feedback added to the history. */
  retry(body: Json, replay: Replay<Wire>): Json;
  /**
   * Returns `body` asking for structured output. Its tools and history stay as they are, so that the server's prompt
   * cache still applies. A forced tool choice is lifted, because servers refuse or ignore a schema beside one.
   */
  withStructuredOutput(body: Json, output: StructuredOutput): Json;
  /**
   * Returns `body` without the signed or encrypted reasoning that only its own server can read. Returns nothing if the
   * request depends on history that only that server has.
   */
  forOtherServer(body: Json): Json | undefined;
  /** The fields of a request's body that hold the system prompt and the history. */
  conversationFields: readonly string[];
  readReply(body: Buffer, request: ParsedRequest): Reply<Wire>;
  /**
   * Returns a retry's reply with whatever it needs from the first attempt for the client's next turn to be accepted.
   */
  afterRetry?(reply: Reply<Wire>, first: Reply<Wire>): Reply<Wire>;
  /** Returns a reply whose calls were made or changed by recovery, with what the server needs to take them back. */
  afterEdit?(reply: Reply<Wire>, request: ParsedRequest): Reply<Wire>;
  /** Returns the frames in which a whole reply would have been streamed. Those of a call only mark its place. */
  toFrames?(reply: Reply<Wire>): Frame<Data>[];
  writeReply(reply: Reply<Wire>, request: ParsedRequest): string;
  streamReader(request: ParsedRequest): StreamReader<Wire, Data>;
  streamWriter(request: ParsedRequest): StreamWriter<Wire, Data>;
  errorBody(error: ErrorFields): unknown;
}

import type { Call } from './reply.ts';
import type { Tool } from './tool.ts';

export interface ToolChoice {
  mode: 'auto' | 'none' | 'required';
  /** If given, only these may be called. */
  names?: readonly string[];
  /** Whether one reply may hold several calls. */
  parallel: boolean;
}

/** A call in the request's history, with the client's answer. */
export interface Step {
  call: Call;
  /**
   * Parses the result's text on demand, since results are large and seldom needed. It is absent if the client gave
   * none.
   */
  result?: () => string;
  /** The client marked the result as an error. */
  failed?: boolean;
}

/** Returns the calls of one reply. They are parsed on demand, since a turn can have hundreds of rounds. */
export type Round = () => Step[];

/** Everything after the last message that the user wrote. */
export interface Turn {
  /** The text of that message. */
  userText: string;
  /** The replies with calls since then, oldest first. */
  rounds: Round[];
  /** The turn began in history that is stored upstream, so earlier rounds may be missing. */
  partial: boolean;
}

/** What a reply is judged against, whatever the protocol. */
export interface ModelRequest {
  model: string;
  stream: boolean;
  tools: readonly Tool[];
  /** More definitions may be stored upstream, so `tools` cannot prove a name unknown. */
  moreToolsUpstream: boolean;
  toolChoice: ToolChoice;
  maxTokens?: number;
  /** The client asked for its answer as JSON. */
  wantsJson: boolean;
  /** Parses the history, which only rules need. */
  turn(): Turn;
}

/** A request that offers `tools` and asks nothing else, for judging calls outside a conversation. */
export const requestWithTools = (tools: readonly Tool[]): ModelRequest => ({
  model: '',
  stream: false,
  tools,
  moreToolsUpstream: false,
  toolChoice: { mode: 'auto', parallel: true },
  wantsJson: false,
  turn: () => ({ userText: '', rounds: [], partial: false }),
});

/** What rules change in a request before it is forwarded. */
export interface Narrowing {
  /** The tools to leave out. */
  without: readonly Tool[];
  /** Text that joins the system prompt. */
  instructions?: string;
}

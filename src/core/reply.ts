import { randomInt } from 'node:crypto';
import type { Tool, ToolKind } from './tool.ts';

export interface Call {
  kind: ToolKind;
  id: string;
  name: string;
  namespace?: string;
  /** Exactly the text that the model wrote. */
  arguments: string;
  /** The call's other fields on the wire, such as signatures, which are delivered and replayed as they came. */
  opaque?: Record<string, unknown>;
  /** What stopped the model in this call, if that was something other than a token limit. */
  cutBy?: string;
}

/** One answer. Only Chat Completions with `n` above 1 has several. */
export interface Choice {
  text: string;
  reasoning: string;
  calls: Call[];
  /**
   * This is `calls` if the upstream says that the model made calls, and `cut` if the upstream stopped the model early.
   */
  finish: 'stop' | 'calls' | 'cut';
  /** The tools that the upstream ran by itself, such as a web search. */
  serverCalls?: string[];
  /** What the upstream said when its own parser could not read the model's call. */
  parserError?: string;
  /** The answer is in something other than text and calls, such as audio, an image or a refusal. */
  hasOtherContent?: boolean;
  /** The model or a content filter refused to answer, or the upstream paused a turn that the client will continue. */
  stoppedBy?: 'refusal' | 'pause';
}

export interface Usage {
  input: number;
  output: number;
  cachedInput?: number;
  reasoning?: number;
}

/** A model's whole reply, normalised. `Wire` is whatever its protocol needs to write it again. */
export interface Reply<Wire = unknown> {
  id?: string;
  model?: string;
  choices: Choice[];
  usage?: Usage;
  /** The protocol's own `usage` object. */
  usageFields?: Record<string, unknown>;
  /** Definitions that the upstream's own tool search loaded while it made this reply. */
  loadedTools?: Tool[];
  /** The reply was normalised or repaired, so the upstream's bytes no longer match it and must not be forwarded. */
  changed: boolean;
  /** Making this reply had side effects upstream or ended in a refusal, so it must not be asked for again. */
  unrepeatable?: boolean;
  /** The upstream has stored the reply, and the client's next turn may refer to its id and to its calls' ids. */
  stored?: boolean;
  /** The reply shows that Ollama made it. */
  isFromOllama?: boolean;
  wire: Wire;
}

const ID_LETTERS = 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789';

/** Makes an id of nine letters and digits, which is the only form that Mistral accepts. */
export const newCallId = (): string =>
  Array.from({ length: 9 }, () => ID_LETTERS[randomInt(ID_LETTERS.length)]).join('');

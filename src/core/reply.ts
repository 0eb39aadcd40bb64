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
}

/** One answer. Only Chat Completions with `n` above 1 has several. */
export interface Choice {
  text: string;
  reasoning: string;
  calls: Call[];
  /** `calls` if the upstream says that the model made some, `cut` if it stopped the model early. */
  finish: 'stop' | 'calls' | 'cut';
  /** The tools that the upstream ran by itself, such as a web search. */
  serverCalls?: string[];
  /** What the upstream said when its own parser could not read the model's call. */
  parserError?: string;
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
  /** The token counts in the protocol's own words. */
  usageFields?: Record<string, unknown>;
  /** Definitions that the upstream's own tool search loaded while it made this reply. */
  loadedTools?: Tool[];
  /** The bytes that came do not say this, because the reply was normalised or repaired. */
  changed: boolean;
  /** Making this reply had side effects upstream, so asking again is not safe. */
  unrepeatable?: boolean;
  /** The upstream keeps it, and the client's next turn may continue from its id and its calls' ids. */
  stored?: boolean;
  wire: Wire;
}

const ID_LETTERS = 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789';

/** Nine letters and digits, the only form that Mistral accepts. */
export const newCallId = (): string =>
  Array.from({ length: 9 }, () => ID_LETTERS[randomInt(ID_LETTERS.length)]).join('');

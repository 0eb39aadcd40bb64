import type { Tool } from '../../core/tool.ts';
import type { Cursor } from './cursor.ts';

export interface Parameter {
  key: string;
  text: string;
  /** `literal` is JSON or Python. An `untyped` value takes its type from the tool's schema. */
  form: 'string' | 'literal' | 'untyped';
}

/** A call as the model wrote it. Nothing about it has been checked. */
export interface WrittenCall {
  name: string;
  arguments: string | Parameter[];
}

/** Reads the rest of a call whose start was recognised. Returns undefined if the call is incomplete or ambiguous. */
export type Rest = () => WrittenCall[] | undefined;

/** How one family of models writes a call. */
export interface Dialect {
  name: string;
  /** What a call begins with. */
  markers: readonly string[];
  /** Markers that look like ordinary text, and so count only at the start of a line or after a wrapper. */
  lineMarkers?: readonly string[];
  /** Tokens that come before the first marker, and may be missing. */
  wrappers?: readonly string[];
  /** Tokens that come after a call, and may be missing. */
  closers?: readonly string[];
  /**
   * The tool's name comes right after the marker, so a message whose first marker was stripped begins with that name.
   */
  nameFirst?: boolean;
  /** Reads just enough after `marker` to tell a call from a mention of the marker. A stream is held back until then. */
  open(cursor: Cursor, tools: readonly Tool[], marker: string): Rest | undefined;
}

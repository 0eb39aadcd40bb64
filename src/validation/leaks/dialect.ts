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

/** Reads on from the opening of a call. Gives nothing if what follows is not whole, or has two readings. */
export type Rest = () => WrittenCall[] | undefined;

/** How one family of models writes a call. */
export interface Dialect {
  name: string;
  /** What a call begins with. */
  markers: readonly string[];
  /** Markers that are ordinary letters, which count only at the start of a line or after a wrapper. */
  lineMarkers?: readonly string[];
  /** Tokens that come before the first marker, and may be missing. */
  wrappers?: readonly string[];
  /** Tokens that come after a call, and may be missing. */
  closers?: readonly string[];
  /** The marker is followed by the tool's name, so a message that lost its first marker begins with that name. */
  nameFirst?: boolean;
  /** Reads just enough after `marker` to tell a call from a mention of the marker. A stream is held until then. */
  open(cursor: Cursor, tools: readonly Tool[], marker: string): Rest | undefined;
}

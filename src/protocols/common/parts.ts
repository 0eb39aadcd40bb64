// Responses and Messages both give a reply as a list of parts: text, reasoning, calls and the upstream's own tools.

import type { Call, Choice } from '../../core/reply.ts';
import type { Fields } from '../../util/json/value.ts';

export interface Part {
  kind: 'text' | 'reasoning' | 'call' | 'other';
  fields: Fields;
  /** The text of a text or reasoning part. It is empty for other parts. */
  text: string;
  call?: Call;
}

export interface PartsWire {
  /** The reply's outermost object, as the server sent it. */
  envelope: Fields;
  parts: Part[];
}

export interface PartWriters {
  /** Writes a text part. `replaced` is the part that it replaces, whose other fields it may keep. */
  text(text: string, replaced?: Fields): Fields;
  call(call: Call): Fields;
}

export const joinedText = (parts: Part[], kind: Part['kind']): string =>
  parts.reduce((text, part) => (part.kind === kind ? text + part.text : text), '');

export const callsIn = (parts: Part[]): Call[] => parts.flatMap(({ call }) => call ?? []);

/**
 * Writes the parts with the choice's text and calls in place of their own. Their order is kept, because servers tie
 * reasoning to the part that follows it.
 */
export function writeParts(parts: Part[], { text, calls }: Choice, write: PartWriters): Fields[] {
  const keepsText = text === joinedText(parts, 'text');
  let textLeft = keepsText ? '' : text;
  let callsWritten = 0;
  const takeText = (replaced?: Fields) => {
    const written = /\S/.test(textLeft) ? [write.text(textLeft, replaced)] : [];
    textLeft = '';
    return written;
  };
  const written = parts.flatMap(({ kind, fields }) => {
    if (kind === 'text') return keepsText ? [fields] : takeText(fields);
    if (kind !== 'call') return [fields];
    const call = calls[callsWritten++];
    return call ? [write.call(call)] : [];
  });
  return [...written, ...takeText(), ...calls.slice(callsWritten).map(write.call)];
}

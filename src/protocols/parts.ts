// Responses and Messages both give a reply as a list of parts: text, reasoning, calls and the upstream's own tools.

import type { Call, Choice } from '../core/reply.ts';
import type { Fields } from '../util/json/value.ts';

export interface Part {
  kind: 'text' | 'reasoning' | 'call' | 'other';
  fields: Fields;
  /** Of text or reasoning. */
  text: string;
  call?: Call;
}

export interface PartsWire {
  /** The reply's own fields. */
  envelope: Fields;
  parts: Part[];
}

export interface PartWriters {
  /** `like` is the part whose text it replaces. */
  text(text: string, like?: Fields): Fields;
  call(call: Call): Fields;
}

export const joinedText = (parts: Part[], kind: Part['kind']): string =>
  parts.reduce((text, part) => (part.kind === kind ? text + part.text : text), '');

export const callsIn = (parts: Part[]): Call[] => parts.flatMap(({ call }) => call ?? []);

/** The parts with the choice's text and calls in place of their own. The order stays, since reasoning is bound to what follows it. */
export function writeParts(parts: Part[], { text, calls }: Choice, write: PartWriters): Fields[] {
  const keepsText = text === joinedText(parts, 'text');
  let textLeft = keepsText ? '' : text;
  let callsWritten = 0;
  const takeText = (like?: Fields) => {
    const written = /\S/.test(textLeft) ? [write.text(textLeft, like)] : [];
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

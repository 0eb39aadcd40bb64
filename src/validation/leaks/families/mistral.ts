import type { Dialect } from '../dialect.ts';
import { endsAfterName, readName } from '../names.ts';
import { openArgumentsAfterWord, openPlainCalls } from '../readers/plain.ts';

/** `[TOOL_CALLS]name[ARGS]{...}`, or in older models `[TOOL_CALLS]` and a JSON list. */
export const mistral: Dialect = {
  name: 'Mistral',
  markers: ['[TOOL_CALLS]'],
  closers: ['[/TOOL_CALLS]', '</s>'],
  nameFirst: true,
  open(cursor, tools, marker) {
    const plain = marker && openPlainCalls(cursor, tools);
    if (plain) return plain;
    const name = readName(cursor.skipSpace());
    if (cursor.eat('[CALL_ID]')) readName(cursor);
    if (!cursor.eat('[ARGS]') && !marker) return undefined;
    return endsAfterName(cursor, tools, name) ? () => undefined : openArgumentsAfterWord(cursor, tools, name);
  },
};

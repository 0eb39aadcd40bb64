import type { Dialect } from '../dialect.ts';
import { readName } from '../names.ts';
import { openArguments } from '../readers/plain.ts';

/** The token as the model's vocabulary spells it, and as it looks after a server or client converted it to ASCII. */
const token = (words: string): string[] => [
  `<｜${words.replaceAll(' ', '▁')}｜>`,
  `<|${words.replaceAll(' ', '▁')}|>`,
  `<｜${words.replaceAll(' ', '_')}｜>`,
  `<|${words.replaceAll(' ', '_')}|>`,
];

const SEPARATORS = token('tool sep');

/** `<｜tool▁call▁begin｜>name<｜tool▁sep｜>{...}`. V3 and R1 write `function` first, then the name and a fence. */
export const deepseek: Dialect = {
  name: 'DeepSeek',
  wrappers: token('tool calls begin'),
  markers: token('tool call begin'),
  closers: ['tool call end', 'tool calls end', 'end of sentence'].flatMap(token),
  open(cursor) {
    const first = readName(cursor.skipSpace());
    if (!cursor.skipSpace().eat(...SEPARATORS)) return undefined;
    const name = (first === 'function' && readName(cursor)) || first;
    return openArguments(cursor, name) ?? (cursor.atEnd() ? () => undefined : undefined);
  },
};

import type { Dialect } from '../dialect.ts';
import { openParameters, type ParameterSyntax, readAttributes } from '../readers/parameters.ts';

const SYNTAX: ParameterSyntax = {
  openers: ['<parameter '],
  readHead: (cursor) => ({ key: readAttributes(cursor, '>')?.get('name'), form: 'untyped', closer: '</parameter>' }),
  ends: ['</invoke>'],
};

/** `<invoke name="..."><parameter name="...">value</parameter></invoke>`, which Claude writes too. */
export const minimax: Dialect = {
  name: 'MiniMax',
  wrappers: ['<minimax:tool_call>', '<function_calls>', '<tool_calls>'],
  markers: ['<invoke '],
  closers: ['</minimax:tool_call>'],
  open: (cursor, tools) => openParameters(cursor, tools, readAttributes(cursor, '>')?.get('name'), SYNTAX),
};

const TAG = ']<]minimax[>[<';

const M3_SYNTAX: ParameterSyntax = {
  openers: [TAG],
  readHead(cursor) {
    const key = cursor.until('>');
    return { key, form: 'untyped', closer: `${TAG}/${key}>` };
  },
  ends: [`${TAG}/invoke>`],
};

/** M3 names each tag for its argument, and puts one token before every tag. */
export const minimaxM3: Dialect = {
  name: minimax.name,
  wrappers: [`${TAG}tool_call>`],
  markers: [`${TAG}invoke `],
  closers: [`${TAG}/tool_call>`],
  open: (cursor, tools) => openParameters(cursor, tools, readAttributes(cursor, '>')?.get('name'), M3_SYNTAX),
};

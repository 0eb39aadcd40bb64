import type { Dialect } from '../dialect.ts';
import { readName } from '../names.ts';
import { openParameters, type ParameterSyntax } from '../readers/parameters.ts';

const SYNTAX: ParameterSyntax = {
  openers: ['<parameter='],
  readHead: (cursor) => ({ key: cursor.until('>')?.trim(), form: 'untyped', closer: '</parameter>' }),
  ends: ['</function>', '</tool_call>'],
  ownLines: true,
};

/** `<tool_call><function=name><parameter=key>value</parameter></function></tool_call>` */
export const qwen: Dialect = {
  name: 'Qwen XML',
  wrappers: ['<tool_call>', '<seed:tool_call>'],
  markers: ['<function='],
  closers: ['</function>', '</seed:tool_call>'],
  open(cursor, tools) {
    const name = readName(cursor);
    cursor.eat('>');
    return openParameters(cursor, tools, name, SYNTAX);
  },
};

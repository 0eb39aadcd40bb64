import type { Dialect } from '../dialect.ts';
import { readName } from '../names.ts';
import { openParameters, type ParameterSyntax } from '../readers/parameters.ts';

const SYNTAX: ParameterSyntax = {
  openers: ['<arg_key>'],
  readHead(cursor) {
    const key = cursor.take(/[^<]*/y).trim();
    cursor.eat('</arg_key>');
    return cursor.skipSpace().eat('<arg_value>') ? { key, form: 'untyped', closer: '</arg_value>' } : undefined;
  },
  ends: ['</tool_call>'],
};

/** `<tool_call>name<arg_key>key</arg_key><arg_value>value</arg_value></tool_call>` */
export const glm: Dialect = {
  name: 'GLM',
  markers: ['<tool_call>'],
  closers: ['<|observation|>'],
  nameFirst: true,
  open(cursor, tools, marker) {
    const name = readName(cursor.skipSpace());
    // Without a marker before it, a tool's name at the end of the text is an ordinary answer.
    return !marker && cursor.skipSpace().atEnd() ? undefined : openParameters(cursor, tools, name, SYNTAX);
  },
};

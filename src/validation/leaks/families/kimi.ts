import type { Dialect } from '../dialect.ts';
import { readName } from '../names.ts';
import { openParameters, type ParameterSyntax, readAttributes } from '../readers/parameters.ts';
import { openArguments } from '../readers/plain.ts';

/** `<|tool_call_begin|>functions.name:0<|tool_call_argument_begin|>{...}<|tool_call_end|>` */
export const kimi: Dialect = {
  name: 'Kimi',
  wrappers: ['<|tool_calls_section_begin|>', '<|tool_call_section_begin|>'],
  markers: ['<|tool_call_begin|>'],
  closers: ['<|tool_call_end|>', '<|tool_calls_section_end|>', '<|tool_call_section_end|>'],
  nameFirst: true,
  open(cursor, _tools, marker) {
    const name = readName(cursor.skipSpace());
    const counter = cursor.eat(':') && cursor.take(/\d*/y);
    const separator = cursor.skipSpace().eat('<|tool_call_argument_begin|>');
    if (!counter && !separator) return undefined;
    return openArguments(cursor, name) ?? (marker && cursor.atEnd() ? () => undefined : undefined);
  },
};

const SYNTAX: ParameterSyntax = {
  openers: ['<|open|>argument'],
  readHead(cursor) {
    const attributes = readAttributes(cursor, '<|sep|>');
    const type = attributes?.get('type');
    const typed = type === 'string' ? 'string' : 'literal';
    return { key: attributes?.get('key'), form: type ? typed : 'untyped', closer: '<|close|>argument<|sep|>' };
  },
  ends: ['<|close|>call<|sep|>'],
};

/** `<|open|>call tool="name"<|sep|><|open|>argument key="..." type="..."<|sep|>value<|close|>argument<|sep|>` */
export const kimiTags: Dialect = {
  name: kimi.name,
  wrappers: ['<|close|>response<|sep|>', '<|open|>tools<|sep|>'],
  markers: ['<|open|>call'],
  closers: ['<|close|>tools<|sep|>', '<|close|>message<|sep|>'],
  open: (cursor, tools) => openParameters(cursor, tools, readAttributes(cursor, '<|sep|>')?.get('tool'), SYNTAX),
};

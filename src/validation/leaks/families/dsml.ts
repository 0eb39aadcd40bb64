import type { Dialect, Parameter } from '../dialect.ts';
import { openParameters, type ParameterSyntax, readAttributes } from '../readers/parameters.ts';

const PREFIXES = ['｜DSML｜', '｜｜DSML｜｜', '|DSML|', '||DSML||'].flatMap((prefix) => [prefix, `${prefix} `]);
const WRAPPERS = ['tool_calls>', 'function_calls>', 'calls>'];
const FORMS = new Map<unknown, Parameter['form']>([
  ['true', 'string'],
  ['false', 'literal'],
]);

const tags = (start: string, ...names: string[]): string[] =>
  PREFIXES.flatMap((prefix) => names.map((name) => start + prefix + name));

const SYNTAX: ParameterSyntax = {
  openers: tags('<', 'parameter'),
  readHead(cursor, opener) {
    const attributes = readAttributes(cursor, '>');
    const form = FORMS.get(attributes?.get('string')) ?? 'untyped';
    return { key: attributes?.get('name'), form, closer: `</${opener.slice(1)}>` };
  },
  ends: tags('</', 'invoke>'),
};

/** `<｜DSML｜invoke name="..."><｜DSML｜parameter name="..." string="true">value</｜DSML｜parameter>`, since DeepSeek V3.2. */
export const dsml: Dialect = {
  name: 'DSML',
  wrappers: tags('<', ...WRAPPERS),
  markers: tags('<', 'invoke'),
  closers: tags('</', ...WRAPPERS),
  open: (cursor, tools) => openParameters(cursor, tools, readAttributes(cursor, '>')?.get('name'), SYNTAX),
};

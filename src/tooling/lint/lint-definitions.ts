import type { Definition } from '../../config/tool-files.ts';
import { lintTool } from '../../validation/lint/lint-tool.ts';
import { error, type LintProblem } from '../../validation/lint/problem.ts';

export interface PlacedProblem extends LintProblem {
  file: string;
  line: number;
  tool: string;
}

const lineOf = ({ record, pointer, schemaPointer }: Definition, path?: string): number =>
  record.lineOf(path === undefined ? `${pointer}/name` : schemaPointer + path);

/** The problems of definitions that are offered together, each with its file and line. */
export function lintDefinitions(definitions: readonly Definition[], strict: boolean): PlacedProblem[] {
  const firstByName = new Map<string, Definition>();
  return definitions.flatMap((definition) => {
    const { name, namespace, kind, record } = definition;
    const problems = lintTool(definition, { strict: strict || definition.strict });
    const key = JSON.stringify([namespace, name]);
    const first = firstByName.get(key);
    if (!first) firstByName.set(key, definition);
    // A request may hold several built-ins of one type, such as two MCP servers.
    else if (kind !== 'builtin') {
      const what = `the name is already taken at ${first.record.file}:${lineOf(first)}`;
      problems.unshift(error('repeated_name', undefined, what, 'rename or remove one of them'));
    }
    return problems
      .map((problem) => ({ file: record.file, line: lineOf(definition, problem.path), tool: name, ...problem }))
      .sort((a, b) => a.line - b.line);
  });
}

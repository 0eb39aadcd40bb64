import { isLegalName, type Tool, toLegalName } from '../../core/tool.ts';
import { isObject } from '../../util/json/value.ts';
import { show } from '../schema/describe.ts';
import { withinLimits } from '../work.ts';
import { lintDescriptions } from './descriptions.ts';
import { lintKeywords } from './keywords.ts';
import { readForLint } from './linted-schema.ts';
import { advice, error, type Lint, type LintProblem } from './problem.ts';
import { lintRequired } from './required.ts';
import { lintRoot } from './root.ts';
import { lintStrict } from './strict.ts';
import { lintTypes } from './types.ts';
import { lintUnusable } from './unusable.ts';
import { lintValues } from './values.ts';

const LINTS: Lint[] = [lintRoot, lintUnusable, lintRequired, lintTypes, lintValues, lintKeywords, lintDescriptions];

function* lintNameAndDescription({ name, description }: Tool & { description?: unknown }): Iterable<LintProblem> {
  if (!isLegalName(name)) {
    const legal = toLegalName(name);
    const message = `the name ${show(name)} must be 1 to 64 ASCII letters, digits, _ or -`;
    yield error('illegal_name', undefined, message, /[a-z]/i.test(legal) ? `rename it to "${legal}"` : 'rename it');
  }
  if (typeof description !== 'string' || description.trim() === '')
    yield advice(
      'missing_description',
      undefined,
      'the tool has no description',
      'say what it does and when to use it',
    );
}

function lintSchema(schema: unknown, lints: Lint[]): LintProblem[] {
  if (!isObject(schema))
    return [error('root_not_object', '', `it is ${show(schema)}`, 'write {"type": "object", ...}')];
  const lintAll = () => {
    const linted = readForLint(schema);
    return lints.flatMap((lint) => [...lint(linted)]);
  };
  return withinLimits(lintAll, (reason) => [
    error('past_limit', '', `no call to it can be checked, because ${reason}`, 'make the schema smaller'),
  ]);
}

/** Lints one tool definition, whatever it holds. With `strict` it also reports what OpenAI's strict mode refuses. */
export function lintTool(tool: Tool & { description?: unknown }, { strict = false } = {}): LintProblem[] {
  if (tool.kind === 'builtin') return [];
  const lints = strict ? [...LINTS, lintStrict] : LINTS;
  return [...lintNameAndDescription(tool), ...(tool.schema === undefined ? [] : lintSchema(tool.schema, lints))];
}

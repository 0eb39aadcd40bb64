import type { LintedSchema } from './linted-schema.ts';

export interface LintProblem {
  /**
   * An error is a keyword that is not enforced, a requirement that no call can meet, or something that servers refuse.
   */
  severity: 'error' | 'advice';
  rule: string;
  /** The JSON Pointer within the schema. Absent if the problem is with the tool's name or description. */
  path?: string;
  /** Begins with the path, so that it can stand alone in a log. */
  message: string;
  fix: string;
}

export type Lint = (linted: LintedSchema) => Iterable<LintProblem>;

const problemOf =
  (severity: LintProblem['severity']) =>
  (rule: string, path: string | undefined, what: string, fix: string): LintProblem => ({
    severity,
    rule,
    path,
    message: path === undefined ? what : `${path || 'the schema'}: ${what}`,
    fix,
  });

export const error = problemOf('error');
export const advice = problemOf('advice');

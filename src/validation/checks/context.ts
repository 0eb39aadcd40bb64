import type { Finding } from '../../core/fault.ts';
import type { Call, Choice, Usage } from '../../core/reply.ts';
import type { ModelRequest } from '../../core/request.ts';
import { clip } from '../../util/text/clip.ts';
import type { SchemaOptions } from '../schema/compile.ts';
import { unchecked } from '../schema/violation.ts';

export interface CheckOptions extends SchemaOptions {
  /** Where faults may be ignored, all are needed: the first 20 could all be, and hide one that is not. */
  ignore?: readonly unknown[];
}

export interface CheckContext {
  request: ModelRequest;
  usage?: Usage;
  /** How many choices share `usage`. */
  choices: number;
  options: CheckOptions;
  /** A `performance.now()` time. All that runs `within` it shares it, and need not pass it on. */
  deadline: number;
}

export type Check = (choice: Choice, context: CheckContext) => Finding[];

const NAME_LENGTH = 256;

/** A finding about a call as a whole. */
export const aboutCall = ({ name }: Call, code: Finding['code'], message: string): Finding => ({
  code,
  // A model may put all its arguments in the name.
  tool: clip(name, NAME_LENGTH),
  path: null,
  message,
});

/** What could not be checked, be it one call or the whole reply, is never let through. */
export function uncheckedFinding(reason: string, call?: Call): Finding {
  const { code, message } = unchecked(reason);
  return call ? aboutCall(call, code, message) : { code, tool: null, path: null, message };
}

/** Runs `check` on each call, and marks the findings with its position. */
export const forEachCall = ({ calls }: Choice, check: (call: Call, position: number) => Finding[]): Finding[] =>
  calls.flatMap((call, position) => check(call, position).map((finding) => ({ ...finding, call: position })));

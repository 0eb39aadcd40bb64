import type { Finding } from '../../core/fault.ts';
import type { Call, Choice, Usage } from '../../core/reply.ts';
import type { ModelRequest } from '../../core/request.ts';
import { clip } from '../../util/text/clip.ts';
import type { SchemaOptions } from '../schema/compile.ts';
import { unchecked } from '../schema/violation.ts';

export interface CheckOptions extends SchemaOptions {
  /**
   * If any faults are ignored, every violation is collected, since 20 ignored ones could otherwise hide one that
   * counts.
   */
  ignore?: readonly unknown[];
  nudge?: boolean;
}

export interface CheckContext {
  request: ModelRequest;
  usage?: Usage;
  /** How many choices share `usage`. */
  choices: number;
  options: CheckOptions;
}

export type Check = (choice: Choice, context: CheckContext) => Finding[];

const NAME_LENGTH = 256;

/** A finding about a call as a whole. */
export const aboutCall = ({ name }: Call, code: Finding['code'], message: string): Finding => ({
  code,
  // The name is clipped, because a model may put all its arguments in it.
  tool: clip(name, NAME_LENGTH),
  path: null,
  message,
});

/** The finding for a call or a reply that could not be checked, which is never let through. */
export function uncheckedFinding(reason: string, call?: Call): Finding {
  const { code, message } = unchecked(reason);
  return call ? aboutCall(call, code, message) : { code, tool: null, path: null, message };
}

/** Runs `check` on each call, and marks the findings with its position. */
export function forEachCall({ calls }: Choice, check: (call: Call, position: number) => Finding[]): Finding[] {
  // Every reply passes here several times, and V8 runs `flatMap` many times slower than a loop.
  const findings: Finding[] = [];
  for (const [position, call] of calls.entries())
    for (const finding of check(call, position)) findings.push({ ...finding, call: position });
  return findings;
}

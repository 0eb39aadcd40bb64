import type { Finding } from '../../core/fault.ts';
import type { Choice } from '../../core/reply.ts';
import { checkCalls } from './calls.ts';
import type { Check, CheckContext } from './context.ts';
import { checkCorruptArguments } from './corrupt-argument.ts';
import { checkDispatchedCalls } from './dispatcher.ts';
import { checkDuplicateCalls } from './duplicate-calls.ts';

import { checkLeak } from './leak.ts';
import { checkLostCall } from './lost-call.ts';
import { checkToolChoice } from './tool-choice.ts';
import { checkUnparsed } from './unparsed.ts';

export type { CheckContext };

/** Faults are reported in this order, and the first fault gives the error its code. */
const CHECKS: Check[] = [
  checkUnparsed,
  checkLeak,
  checkToolChoice,
  checkCalls,
  checkDispatchedCalls,
  checkDuplicateCalls,
  checkCorruptArguments,
];

/** Runs every built-in check on one choice. The configured rules are applied separately. */
export function checkChoice(choice: Choice, context: CheckContext): Finding[] {
  const findings: Finding[] = [];
  for (const check of CHECKS) for (const finding of check(choice, context)) findings.push(finding);
  // Any other finding already explains why a call is missing.
  return findings.length > 0 ? findings : checkLostCall(choice, context);
}

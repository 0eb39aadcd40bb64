import type { Finding } from '../../core/fault.ts';
import type { Choice } from '../../core/reply.ts';
import { checkCalls } from './calls.ts';
import type { Check, CheckContext } from './context.ts';
import { checkLeak } from './leak.ts';
import { checkToolChoice } from './tool-choice.ts';
import { checkUnparsed } from './unparsed.ts';

export type { CheckContext };

/** In the order in which their faults are reported. The first one names the error. */
const CHECKS: Check[] = [checkUnparsed, checkLeak, checkToolChoice, checkCalls];

/** Everything that is wrong with one answer, apart from rules. */
export const checkChoice = (choice: Choice, context: CheckContext): Finding[] =>
  CHECKS.flatMap((check) => check(choice, context));

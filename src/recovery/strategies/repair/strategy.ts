import type { Choice } from '../../../core/reply.ts';
import {
  type ChoiceVerdict,
  checkContextFor,
  findingsOf,
  type JudgedPart,
  type ValidationContext,
} from '../../../validation/judge.ts';
import type { Strategy, StrategyContext } from '../../strategy.ts';
import { withChoices } from '../edit-candidate.ts';
import { repairChoice } from './repair.ts';

/** The choices with every invalid one repaired, and the steps that did it. The result must be judged again. */
export function repairChoices(
  { reply, verdicts, validation }: { reply: JudgedPart; verdicts: ChoiceVerdict[]; validation: ValidationContext },
  skippedSteps: readonly string[],
): { choices: Choice[]; steps: string[] } | undefined {
  const context = checkContextFor(reply, validation);
  const choices: Choice[] = [];
  const steps = new Set<string>();
  for (const [index, choice] of reply.choices.entries()) {
    const findings = findingsOf(verdicts[index] as ChoiceVerdict);
    // A denied name must not be repaired into an offered one that it resembles.
    if (findings.some(({ code }) => code === 'denied_tool')) return undefined;
    const repaired = findings.length > 0 ? repairChoice(choice, context, skippedSteps) : { choice, steps: [] };
    if (!repaired) return undefined;
    choices.push(repaired.choice);
    for (const step of repaired.steps) steps.add(step);
  }
  return { choices, steps: [...steps] };
}

/** Corrects slips that have only one reading. It makes no request. */
export const repair: Strategy<Pick<StrategyContext, 'settings'>> = async (failed, { settings }) => {
  const repaired = repairChoices(failed, settings.skipRepairs);
  const candidate = repaired && withChoices(failed, repaired.choices);
  return candidate && { ...candidate, repairSteps: repaired.steps };
};

import type { Choice } from '../../../core/reply.ts';
import {
  type ChoiceVerdict,
  checkContextFor,
  findingsOf,
  type JudgedPart,
  type ValidationContext,
} from '../../../validation/judge.ts';
import { countedTogether } from '../../../validation/work.ts';
import { repairChoice } from './repair.ts';

export interface JudgedReply {
  reply: JudgedPart;
  verdicts: ChoiceVerdict[];
  validation: ValidationContext;
}

export interface RepairedReply {
  choices: Choice[];
  steps: string[];
}

/** The choices with every invalid one repaired, and the steps that did it. The result must be judged again. */
export const repairChoices = (failed: JudgedReply, skippedSteps: readonly string[]): RepairedReply | undefined =>
  countedTogether(() => repairEach(failed, skippedSteps));

function repairEach(
  { reply, verdicts, validation }: JudgedReply,
  skippedSteps: readonly string[],
): RepairedReply | undefined {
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

import type { Call, Choice } from '../../src/core/reply.ts';
import { repairChoice } from '../../src/recovery/strategies/repair/repair.ts';
import { type CheckContext, checkChoice } from '../../src/validation/checks/check.ts';
import { REQUEST } from '../leaks/samples.ts';

export const contextOf = (more: Partial<CheckContext> = {}): CheckContext => ({
  request: REQUEST,
  choices: 1,
  options: { formats: 'lenient', unknownArguments: 'schema' },
  ...more,
});

export const call = (name: string, text: string, id = 'c1'): Call => ({ kind: 'function', id, name, arguments: text });
export const calling = (...calls: Call[]): Choice => ({ text: '', reasoning: '', calls, finish: 'calls' });
export const saying = (text: string): Choice => ({ text, reasoning: '', calls: [], finish: 'stop' });

/** The repair, if its result passes every check. */
export function validRepair(choice: Choice, context = contextOf(), skip: string[] = []) {
  const repair = repairChoice(choice, context, skip);
  return repair && checkChoice(repair.choice, context).length === 0 ? repair : undefined;
}

/** Each call's name and parsed arguments. */
export const meaning = (repair?: { choice: Choice }) =>
  repair?.choice.calls.map(({ name, arguments: text }) => [name, JSON.parse(text)]);

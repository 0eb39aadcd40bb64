import type { Choice } from '../../core/reply.ts';
import type { Candidate } from '../strategy.ts';

const hasSameCallIds = (before: Choice, after: Choice | undefined) =>
  before.calls.length === after?.calls.length && before.calls.every(({ id }, index) => id === after.calls[index]?.id);

/**
 * The failed candidate with other choices in its envelope, so that its id, reasoning and signatures stay as they were.
 * The client's next turn answers a stored reply's calls by their ids, so an edit that changes those gives nothing.
 */
export function withChoices({ reply, response, body }: Candidate, choices: Choice[]): Candidate | undefined {
  if (reply.stored && !reply.choices.every((choice, index) => hasSameCallIds(choice, choices[index]))) return undefined;
  return { reply: { ...reply, choices, changed: true }, response, body };
}

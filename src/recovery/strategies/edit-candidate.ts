import { type Call, type Choice, newCallId } from '../../core/reply.ts';
import type { ModelRequest } from '../../core/request.ts';
import { leakIn } from '../../validation/checks/leak.ts';
import type { Candidate, JudgedCandidate } from '../strategy.ts';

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

/** The text of a choice up to where a call was written into it. */
function textBeforeLeak(choice: Choice, request: ModelRequest): string {
  const found = leakIn(choice, request);
  return found?.field === 'text' ? choice.text.slice(0, found.leak.start) : choice.text;
}

/**
 * The failed candidate of one choice, with the calls and the answer of another request that the client did not see.
 * Each call takes the id and the signatures of the one in its place, since the client's next turn goes to their server.
 */
export function withUnseenContent(
  failed: JudgedCandidate,
  { calls, text = '', finish, parserError }: Pick<Choice, 'calls' | 'finish' | 'parserError'> & { text?: string },
): Candidate | undefined {
  const before = failed.reply.choices[0] as Choice;
  const placed = calls.map((call, position): Call => {
    const old = before.calls[position];
    return { ...call, id: old?.id ?? newCallId(), opaque: old?.kind === call.kind ? old.opaque : undefined };
  });
  // The client may have the earlier text already, so it can only be added to. Beside calls, more text would repeat it.
  const earlier = textBeforeLeak(before, failed.validation.request);
  const added = calls.length > 0 ? '' : text;
  const joined = /\S/.test(earlier) && added ? `${earlier}\n\n${added}` : earlier + added;
  const candidate = withChoices(failed, [{ ...before, text: joined, calls: placed, finish, parserError }]);
  // The failed reply's token count may be at the limit, which would make the new calls look cut.
  return candidate && { ...candidate, reply: { ...candidate.reply, usage: undefined } };
}

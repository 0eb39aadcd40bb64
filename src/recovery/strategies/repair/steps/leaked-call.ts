import type { Call } from '../../../../core/reply.ts';
import { keyOfCall } from '../../../../validation/canonical.ts';
import { leakIn } from '../../../../validation/checks/leak.ts';
import { readLeak } from '../../../../validation/leaks/detector.ts';
import type { ChoiceStep } from '../step.ts';
import { toCalls } from '../written-call.ts';

/** The lifted calls that are not just a copy of a real one. One that nearly is could be a draft or a second call. */
function withoutCopies(lifted: Call[], real: readonly Call[]): Call[] | undefined {
  if (real.length === 0) return lifted;
  const made = new Set(real.map(keyOfCall));
  const names = new Set(real.map(({ name }) => name));
  const others = lifted.filter((call) => !made.has(keyOfCall(call)));
  return others.some(({ name }) => names.has(name)) ? undefined : others;
}

/** Lifts calls that end the message. Prose after one makes it an example, or a call whose result was made up. */
export const leakedCall: ChoiceStep = {
  name: 'leaked_call',
  apply(choice, request) {
    const found = leakIn(choice, request);
    if (!found) return undefined;
    const { field, leak } = found;
    const lifted = toCalls(readLeak(choice[field], leak, request.tools), request.tools);
    const added = lifted && withoutCopies(lifted, choice.calls);
    // Reasoning may be signed, so it stays as it is.
    const text = field === 'text' ? choice.text.slice(0, leak.start) : choice.text;
    return added && { ...choice, text, calls: [...choice.calls, ...added], finish: 'calls' };
  },
};

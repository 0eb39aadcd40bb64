import type { Call } from '../../../../core/reply.ts';
import { keyOfCall } from '../../../../validation/canonical.ts';
import { leakIn } from '../../../../validation/checks/leak.ts';
import type { ChoiceStep } from '../step.ts';
import { toCalls } from '../written-call.ts';

/**
 * Drops the leaked calls that duplicate a real one. If one has a real call's tool but other arguments, it could be a
 * draft or a second call, so the result is undefined and nothing is repaired.
 */
function withoutCopies(recovered: Call[], real: readonly Call[]): Call[] | undefined {
  if (real.length === 0) return recovered;
  const made = new Set(real.map(keyOfCall));
  const names = new Set(real.map(({ name }) => name));
  const others = recovered.filter((call) => !made.has(keyOfCall(call)));
  return others.some(({ name }) => names.has(name)) ? undefined : others;
}

/**
 * Turns calls that were written as text into real calls, if they end the message. A call with prose after it is left
 * alone, because it is an example or the model has made up its result.
 */
export const leakedCall: ChoiceStep = {
  name: 'leaked_call',
  apply(choice, request) {
    const found = leakIn(choice, request);
    if (!found || found.leak.mayBeExample) return undefined;
    const { field, leak } = found;
    const recovered = toCalls(leak.calls, request);
    const added = recovered && withoutCopies(recovered, choice.calls);
    // Only the text is shortened. Reasoning may be signed, so it must not change.
    const text = field === 'text' ? choice.text.slice(0, leak.start) : choice.text;
    return added && { ...choice, text, calls: [...choice.calls, ...added], finish: 'calls' };
  },
};

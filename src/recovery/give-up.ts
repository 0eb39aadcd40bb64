import { ApiError } from '../core/api-error.ts';
import type { Outcome } from '../core/events.ts';
import { describeFault, isIgnorable, toFault } from '../core/fault.ts';
import type { RequestSettings } from '../core/options.ts';
import { plural } from '../util/text/plural.ts';
import { reportedFaults } from '../validation/judge.ts';
import type { Exchange } from './exchange.ts';
import type { JudgedCandidate } from './strategy.ts';

/** Answers the client as `onExhausted` says, once no attempt is left and the last one is still invalid. */
export async function giveUp(
  failed: JudgedCandidate,
  attempts: number,
  { onExhausted }: RequestSettings,
  exchange: Exchange,
): Promise<Outcome> {
  const { reply, response, verdicts } = failed;
  if (onExhausted === 'pass' && verdicts.every(({ faults }) => faults.every(isIgnorable))) {
    // The upstream's parser failed, so its error is all that there is to pass on.
    if (response.refusal) throw response.refusal;
    await exchange.deliver(failed, 'observed');
    return 'observed';
  }

  const faults = reportedFaults(verdicts).map(toFault);
  const more = faults.length > 1 ? `, and ${plural(faults.length - 1, 'more fault')}` : '';
  const message = `${faults.slice(0, 1).map(describeFault)}${more} (${plural(attempts, 'attempt')})`;
  if (onExhausted === 'message') {
    const text = `I could not make a valid tool call. ${message}`;
    const choices = reply.choices.map(() => ({ text, reasoning: '', calls: [], finish: 'stop' as const }));
    await exchange.deliverInstead({ ...reply, choices, changed: true }, failed);
  } else {
    // 400 is the one status that no SDK sends again.
    const fields = { type: 'invalid_tool_call', code: faults[0]?.code, param: null, message, attempts, faults };
    exchange.reject(new ApiError(400, fields, { headers: { 'x-should-retry': 'false' } }));
  }
  return 'rejected';
}

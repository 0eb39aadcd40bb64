import type { Agent } from '../agents/agent.ts';
import { ApiError } from '../core/api-error.ts';
import type { Outcome } from '../core/events.ts';
import { describeFault, FAULTS, type Fault, type Finding, isIgnorable, toFault } from '../core/fault.ts';
import { plural } from '../util/text/plural.ts';
import { reportedFaults } from '../validation/judge.ts';
import type { Exchange } from './exchange.ts';
import type { RequestContext } from './request-context.ts';
import type { JudgedCandidate } from './strategy.ts';

const PASS_ADVICE = "To get such calls and use your own retries, set callsieve's onExhausted to pass.";

function summarise(faults: Fault[], attempts: number): string {
  const more = faults.length > 1 ? `, and ${plural(faults.length - 1, 'more fault')}` : '';
  return `${faults.slice(0, 1).map(describeFault)}${more} (${plural(attempts, 'attempt')})`;
}

const withoutQuotes = ({ code }: Fault): Fault => ({ code, tool: null, path: null, message: FAULTS[code] });

function rejection(found: Finding[], attempts: number, agent: Agent | undefined): ApiError {
  // 400 is the one status that no SDK sends again.
  const { status = 400, quotesNothing, omitsSetting } = agent?.error ?? {};
  const faults = quotesNothing ? found.map(withoutQuotes) : found.map(toFault);
  const message = [
    `${summarise(faults, attempts)}.`,
    quotesNothing && 'Run `callsieve logs` to see the call.',
    !omitsSetting && (found.every(isIgnorable) ? PASS_ADVICE : 'No value of onExhausted lets such a call through.'),
  ]
    .filter(Boolean)
    .join(' ');
  const fields = { type: 'invalid_tool_call', code: faults[0]?.code, param: null, message, attempts, faults };
  return new ApiError(status, fields, { headers: { 'x-should-retry': 'false' } });
}

/** Answers the client as `onExhausted` says, once no attempt is left and the last one is still invalid. */
export async function giveUp(
  failed: JudgedCandidate,
  attempts: number,
  { settings: { onExhausted }, agent }: RequestContext,
  exchange: Exchange,
): Promise<Outcome> {
  const { reply, response, verdicts } = failed;
  if (onExhausted === 'pass' && verdicts.every(({ faults }) => faults.every(isIgnorable))) {
    // The upstream's parser failed, so its error is all that there is to pass on.
    if (response.refusal) throw response.refusal;
    await exchange.deliver(failed, 'observed');
    return 'observed';
  }

  const faults = reportedFaults(verdicts);
  if (onExhausted === 'message') {
    const text = `I could not make a valid tool call. ${summarise(faults, attempts)}`;
    const choices = reply.choices.map(() => ({ text, reasoning: '', calls: [], finish: 'stop' as const }));
    await exchange.deliverInstead({ ...reply, choices, changed: true }, failed);
  } else exchange.reject(rejection(faults, attempts, agent));
  return 'rejected';
}

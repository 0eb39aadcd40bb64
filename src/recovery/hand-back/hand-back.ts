// `onExhausted: auto`: an error would end a coding agent's task, so it gets a reply that it answers itself.
import type { Agent } from '../../agents/agent.ts';
import type { FaultCode, Finding } from '../../core/fault.ts';
import { type Call, type Choice, newCallId } from '../../core/reply.ts';
import { fullName } from '../../core/tool.ts';
import { clip } from '../../util/text/clip.ts';
import { leakIn } from '../../validation/checks/leak.ts';
import type { ValidationContext } from '../../validation/judge.ts';
import type { RequestContext } from '../request-context.ts';
import { withChoices } from '../strategies/edit-candidate.ts';
import type { Candidate, JudgedCandidate } from '../strategy.ts';
import { mayRun } from './may-run.ts';

const DISABLED_PREFIX = 'callsieve_rejected_';
const QUOTED_LENGTH = 300;
/** A model that has had this many calls disabled in a row is stuck, and most agents would let it go on for ever. */
const MAX_DISABLED_ROUNDS = 10;
/** These rules exist to end a loop, and a reply of any kind would keep it going. */
const ENDS_LOOP: ReadonlySet<FaultCode> = new Set(['step_limit', 'repeated_call']);

export interface HandedBack {
  candidate: Candidate;
  how: 'unchanged' | 'disabled';
}

/**
 * A call under a name that no agent has, which each answers with an error. The arguments tell the model what was wrong.
 * The name has the fault's code, because opencode keeps only the name of such a call.
 */
function disabledCall(faults: Finding[], call?: Call): Call {
  const details = {
    tool: call && clip(fullName(call), QUOTED_LENGTH),
    arguments: call && clip(call.arguments, QUOTED_LENGTH),
    error: faults.map(({ message }) => message).join('; '),
  };
  return {
    kind: 'function',
    id: call?.id ?? newCallId(),
    name: `${DISABLED_PREFIX}${faults[0]?.code}`,
    arguments: JSON.stringify(details),
    // A function call's other fields hold the signatures that its server wants back. Other kinds name their tool there.
    opaque: call?.kind === 'function' && !call.namespace ? call.opaque : undefined,
  };
}

/** The choice with every call that must not run disabled. It is the very same object if there is no such call. */
function makeHarmless(choice: Choice, faults: Finding[], agent: Agent, validation: ValidationContext): Choice {
  // Once checking has hit a limit, a call without faults may be one that was never looked at.
  const unchecked = faults.filter(({ code }) => code === 'unchecked_call');
  const calls = choice.calls.map((call, position) => {
    const own = faults.filter((fault) => fault.call === position);
    if (unchecked.length > 0) return disabledCall(own.length > 0 ? own : unchecked, call);
    return own.length === 0 || mayRun(call, own, agent, validation) ? call : disabledCall(own, call);
  });
  // A reply without a call ends the agent's task as a success, so a call that was lost or refused is stood in for.
  const general = faults.filter(({ call, code }) => call === undefined && code !== 'tool_choice_violated');
  if (general.length > 0) calls.push(disabledCall(general));
  if (calls.every((call, position) => call === choice.calls[position])) return choice;

  // Text is withheld where a gate refused the answer, and from where a call was written, since an agent may parse that.
  const found = general.some(({ code }) => code === 'leaked_call') ? leakIn(choice, validation.request) : undefined;
  const beforeLeak = choice.text.slice(0, found?.field === 'text' ? found.leak.start : undefined);
  const text = general.some(({ fromRule, code }) => fromRule || code === 'unchecked_call') ? '' : beforeLeak;
  // The finish reason changes too, because Codex ends its task at a reply that was cut.
  return { ...choice, text, calls, finish: 'calls', parserError: undefined };
}

function isStuck({ request }: RequestContext): boolean {
  const latest = request.turn().rounds.slice(-MAX_DISABLED_ROUNDS);
  const disabled = latest.filter((round) => round().some(({ result }) => result?.().includes(DISABLED_PREFIX)));
  return disabled.length === MAX_DISABLED_ROUNDS;
}

/** What the client gets in place of an error, if it is a known agent and some reply is safe for it. */
export function handBack(failed: JudgedCandidate, context: RequestContext): HandedBack | undefined {
  const { agent, settings } = context;
  const { reply, response, verdicts, validation } = failed;
  if (!agent || settings.onExhausted !== 'auto' || response.isTooLarge) return undefined;
  if (verdicts.some(({ faults }) => faults.some(({ code }) => ENDS_LOOP.has(code)))) return undefined;

  const choices = reply.choices.map((choice, index) =>
    makeHarmless(choice, verdicts[index]?.faults ?? [], agent, validation),
  );
  if (choices.every((choice, index) => choice === reply.choices[index])) return { candidate: failed, how: 'unchanged' };
  const isNameTaken = context.request.tools.some(({ name }) => name.toLowerCase().startsWith(DISABLED_PREFIX));
  const candidate = isNameTaken || isStuck(context) ? undefined : withChoices(failed, choices);
  return candidate && { candidate, how: 'disabled' };
}

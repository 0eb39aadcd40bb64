// Agents accept more than their schemas allow. A retry is wasted on a slip that this one has already run.
import type { Agent } from '../../agents/agent.ts';
import type { Finding } from '../../core/fault.ts';
import type { Call, Choice } from '../../core/reply.ts';
import type { Step } from '../../core/request.ts';
import { fullName } from '../../core/tool.ts';
import { checkChoice } from '../../validation/checks/check.ts';
import { innerCall } from '../../validation/checks/dispatcher.ts';
import { checkContextFor, type ValidationContext } from '../../validation/judge.ts';
import type { RequestContext } from '../request-context.ts';
import type { JudgedCandidate } from '../strategy.ts';
import { allRounds } from '../whole-history.ts';

/** Only this many of a tool's latest calls are checked again. */
const MAX_EARLIER_CALLS = 100;
/** Only Messages can mark a result as an error. */
const READS_AS_ERROR = /^\W*(?:error|invalid|failed)\b/i;

/** Two slips are of one kind if they have the same tool, fault and argument, wherever in a list that argument is. */
function kindOf(call: Call, { code, path }: Finding, { request }: ValidationContext): string {
  const tool = fullName(innerCall(call, request.tools) ?? call);
  return JSON.stringify([tool, code, path?.replace(/\/\d+(?=\/|$)/g, '/*')]);
}

/** The kinds of slip that the agent has run, and has not refused since. */
function acceptedKinds(steps: Step[], agent: Agent, validation: ValidationContext): Set<string> {
  const accepted = new Set<string>();
  const context = checkContextFor({ choices: [] }, validation);
  for (const { call, result, failed } of steps) {
    if (!result) continue;
    const choice: Choice = { text: '', reasoning: '', calls: [call], finish: 'calls' };
    const kinds = checkChoice(choice, context).map((finding) => kindOf(call, finding, validation));
    if (kinds.length === 0) continue;
    const start = result().slice(0, 500);
    if (agent.refusal.test(start)) {
      // If the call had a new slip too, then that one explains the refusal.
      if (kinds.every((kind) => accepted.has(kind))) for (const kind of kinds) accepted.delete(kind);
    } else if (!failed && !READS_AS_ERROR.test(start)) for (const kind of kinds) accepted.add(kind);
  }
  return accepted;
}

/** Whether the request's history shows the agent running a call with each of the reply's faults. */
export function hasOnlyAcceptedSlips(
  { reply, verdicts, validation }: JudgedCandidate,
  context: RequestContext,
): boolean {
  const { agent, settings } = context;
  if (!agent || settings.onExhausted !== 'auto') return false;
  const slips: { call: Call; fault: Finding }[] = [];
  for (const [index, { faults }] of verdicts.entries()) {
    for (const fault of faults) {
      const call = reply.choices[index]?.calls[fault.call ?? -1];
      if (!call) return false;
      slips.push({ call, fault });
    }
  }
  if (slips.length === 0) return false;

  const names = new Set(slips.map(({ call }) => call.name));
  const earlier = allRounds(context).flatMap((round) => round.filter(({ call }) => names.has(call.name)));
  const accepted = acceptedKinds(earlier.slice(-MAX_EARLIER_CALLS), agent, validation);
  return slips.every(({ call, fault }) => accepted.has(kindOf(call, fault, validation)));
}

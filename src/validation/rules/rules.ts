import type { Finding } from '../../core/fault.ts';
import type { RuleSettings } from '../../core/options.ts';
import type { Choice } from '../../core/reply.ts';
import type { ModelRequest, Narrowing, Turn } from '../../core/request.ts';
import type { Tool } from '../../core/tool.ts';
import { type Check, type CheckContext, uncheckedFinding } from '../checks/context.ts';
import { withinLimits } from '../work.ts';
import { denyCalls } from './denied.ts';
import { gateAmong, gateAnswers, gateCalls } from './gates.ts';
import { checkPinned } from './pinned.ts';
import { cachedPermits } from './policy.ts';
import { limitRepeats } from './repeats.ts';
import { covers, pickSkill } from './skills.ts';
import { limitSteps } from './steps.ts';

/** The configured rules as they apply to one request. */
export interface AppliedRules {
  /** The tools to remove and the instructions to add. Absent if the request goes upstream unchanged. */
  narrowing?: Narrowing;
  /** The request's tools that the model may call. */
  offered: readonly Tool[];
  /** A gate would refuse a final answer, so no text may reach the client before the verdict. */
  holdsText: boolean;
  /** Finds the rules that a choice breaks. None of these findings can be ignored. */
  check(choice: Choice, context: CheckContext): Finding[];
}

/** Runs one rule. If it reaches a limit, the reply is refused as unchecked. */
function enforce(rule: Check, choice: Choice, context: CheckContext): Finding[] {
  const check = () => rule(choice, context).map((finding) => ({ ...finding, fromRule: true as const }));
  return withinLimits(check, (reason) => [uncheckedFinding(reason)]);
}

/** Whether a rule is configured that depends on the conversation so far. */
export const readsHistory = ({ gates, maxRepeats, maxSteps, skills }: RuleSettings): boolean =>
  Boolean(gates?.length || maxRepeats || maxSteps || skills?.length);

/** Returns undefined if no rule is configured. The history is parsed at most once, and only if a rule needs it. */
export function applyRules(request: ModelRequest, settings: RuleSettings): AppliedRules | undefined {
  const { pinnedTools, policy, gates, maxRepeats, maxSteps, skills } = settings;
  if (!(pinnedTools?.length || policy || readsHistory(settings))) return undefined;

  let parsed: Turn | undefined;
  const turn = () => (parsed ??= request.turn());

  const skill = skills?.length ? pickSkill(skills, turn().userText) : undefined;
  const isPermitted = cachedPermits(policy);
  const offered: Tool[] = [];
  const without: Tool[] = [];
  for (const tool of request.tools) (isPermitted(tool) && covers(skill, tool) ? offered : without).push(tool);

  const ownGates = (gates ?? []).map((gate) => gateAmong(offered, gate));
  const answerGates = gateAnswers(ownGates, turn, offered, maxSteps);
  const rules = [
    (policy || skill) && denyCalls(request, policy, skill),
    maxSteps && limitSteps(maxSteps, turn),
    ...ownGates.map((gate) => gateCalls(gate, turn, offered)),
    ...answerGates,
    maxRepeats && limitRepeats(maxRepeats, turn),
    pinnedTools && checkPinned(pinnedTools),
  ];

  return {
    narrowing: without.length > 0 || skill?.instructions ? { without, instructions: skill?.instructions } : undefined,
    offered: without.length > 0 ? offered : request.tools,
    holdsText: answerGates.length > 0,
    check: (choice, context) => rules.flatMap((rule) => (rule ? enforce(rule, choice, context) : [])),
  };
}

import type { Finding } from '../../core/fault.ts';
import type { Gate } from '../../core/options.ts';
import type { Turn } from '../../core/request.ts';
import type { Tool, ToolName } from '../../core/tool.ts';
import { type Check, uncheckedFinding } from '../checks/context.ts';
import { MAIN_THREAD_SHARE, tryWithShare, withinLimits } from '../work.ts';
import { isLooselyNamedBy, isNamedBy, nameAmong } from './names.ts';
import { Requirement } from './requirement.ts';
import { refuseCalls } from './rule.ts';
import { undeclaredArgument } from './same-arguments.ts';

/** Whether the gate applies to a tool. Its required tools are exempt, so `beforeTools: ["*"]` means all the others. */
export const guards = ({ beforeTools = [], require }: Gate, tool: ToolName): boolean =>
  isLooselyNamedBy(beforeTools, tool) && !isNamedBy(require, tool);

/** The gate with its required tools spelt as the request spells them. */
export const gateAmong = (tools: readonly Tool[], gate: Gate): Gate => ({
  ...gate,
  require: gate.require.map((name) => nameAmong(tools, name)),
});

const requirementsOf = (gate: Gate, turn: Turn, offered: readonly Tool[]) =>
  gate.require.map((name) => new Requirement(name, gate, turn, offered));

/** Joins the name of each unmet requirement with the reason that `objection` gives for it. */
function listUnmet(requirements: readonly Requirement[], objection: (each: Requirement) => string | undefined): string {
  return requirements
    .flatMap((requirement) => {
      const reason = objection(requirement);
      return reason ? `${requirement.name} ${reason}` : [];
    })
    .join('; ');
}

/**
 * Refuses a guarded call until the gate's required tools have passed. The history is parsed only when such a call
 * comes.
 */
export function gateCalls(gate: Gate, turn: () => Turn, offered: readonly Tool[]): Check {
  let requirements: Requirement[] | undefined;
  let guarded: Tool[] | undefined;
  return (choice) => {
    // A required tool that is called in this same reply has no result yet, and the client may run the calls in any
    // order.
    const beside = gate.require.filter((name) => choice.calls.some((call) => isNamedBy([name], call)));
    return refuseCalls(choice, 'unmet_gate', (call) => {
      if (!guards(gate, call)) return undefined;
      guarded ??= offered.filter((tool) => guards(gate, tool));
      const stray = undeclaredArgument(gate, call, guarded);
      if (stray !== undefined)
        return `this tool's gate compares the argument ${stray}, which the tool does not have; callsieve's sameArguments setting must be corrected before it can be called`;
      requirements ??= requirementsOf(gate, turn(), offered);
      const unmet = listUnmet(requirements, (each) =>
        beside.includes(each.name) ? 'is in this same reply, so it has no result yet' : each.whyUnmet(call),
      );
      return unmet ? `${unmet}. Make this call only after a passing result, in a later reply` : undefined;
    });
  };
}

const refuseAnswer =
  (finding: Finding): Check =>
  ({ calls }) =>
    calls.length > 0 ? [] : [finding];

/** Returns a check that refuses a final answer, or undefined if the gate's requirements are met. */
function gateAnswer(gate: Gate, turn: Turn, offered: readonly Tool[], maxSteps: number): Check | undefined {
  const unmet = listUnmet(requirementsOf(gate, turn, offered), (each) => each.whyUnmet());
  if (!unmet) return undefined;
  // The answer is refused even when no round is left, since using up the rounds must not be a way around the gate.
  const next =
    turn.rounds.length < maxSteps
      ? 'Get a passing result before you answer'
      : 'No round of calls is left to change that, so no answer can pass';
  return refuseAnswer({ code: 'unmet_gate', tool: null, path: null, message: `${unmet}. ${next}` });
}

/**
 * Returns a check for each unmet `beforeAnswer` gate. A gate is left out if the model is not offered all its required
 * tools.
 */
export function gateAnswers(
  gates: readonly Gate[],
  turn: () => Turn,
  offered: readonly Tool[],
  maxSteps = Number.POSITIVE_INFINITY,
): Check[] {
  const isOffered = (name: string) => offered.some((tool) => isNamedBy([name], tool));
  const guarding = gates.filter((gate) => gate.beforeAnswer && gate.require.every(isOffered));
  if (guarding.length === 0) return [];
  const history = turn();
  const unmetGates = () =>
    withinLimits(
      () => guarding.flatMap((gate) => gateAnswer(gate, history, offered, maxSteps) ?? []),
      (reason) => [refuseAnswer(uncheckedFinding(reason))],
    );
  // Results that are slow to read are read with the reply, in a worker. Until then, the gates may be unmet.
  const later: Check = (choice, context) =>
    choice.calls.length > 0 ? [] : unmetGates().flatMap((check) => check(choice, context));
  return tryWithShare(MAIN_THREAD_SHARE, unmetGates)?.result ?? [later];
}

import { type Finding, isIgnorable } from '../core/fault.ts';
import { LIMITS } from '../core/limits.ts';
import type { JudgeSettings, RepairSettings } from '../core/options.ts';
import type { Choice, Reply } from '../core/reply.ts';
import type { ModelRequest } from '../core/request.ts';
import { repairChoice } from '../recovery/strategies/repair/repair.ts';
import { matchesGlob } from '../util/glob.ts';
import { type CheckContext, checkChoice } from './checks/check.ts';
import type { AppliedRules } from './rules/rules.ts';

export interface ChoiceVerdict {
  faults: Finding[];
  /** Let through by the `ignore` setting. */
  ignored: Finding[];
  /** The choice mended so that it passes every check, whether or not repair is on. */
  repair?: { choice: Choice; steps: string[] };
}

/** What a reply is judged by. */
export interface ValidationContext {
  request: ModelRequest;
  settings: JudgeSettings & RepairSettings;
  rules?: AppliedRules;
  /** Nobody will ask whether a repair would have worked. */
  skipsRepair?: boolean;
}

function isIgnored(finding: Finding, { ignore }: JudgeSettings): boolean {
  const { code, tool, path } = finding;
  const fits = (pattern: string | undefined, text: string | null) =>
    pattern === undefined || matchesGlob(pattern, text ?? '');
  return (
    isIgnorable(finding) &&
    ignore.some((rule) => fits(rule.code, code) && fits(rule.tool, tool) && fits(rule.path, path))
  );
}

const identity = ({ call, code, path, message }: Finding) => `${call} ${code} ${path} ${message}`;

function findFaults(choice: Choice, context: CheckContext, { settings, rules }: ValidationContext): ChoiceVerdict {
  const broken = rules?.check(choice, context) ?? [];
  // What is wrong with a call's arguments does not matter if its tool is denied.
  const denied = new Set(broken.filter(({ code }) => code === 'denied_tool').map(({ call }) => call));
  // A pinned schema may find what the request's own does, and then the rule's finding stands.
  const repeated = new Set(broken.map(identity));
  const invalid = checkChoice(choice, context).filter(
    (found) => !denied.has(found.call) && !repeated.has(identity(found)),
  );
  const verdict: ChoiceVerdict = { faults: [], ignored: [] };
  for (const finding of [...invalid, ...broken])
    verdict[isIgnored(finding, settings) ? 'ignored' : 'faults'].push(finding);
  return verdict;
}

/** The next turn of a stored reply answers the calls that the upstream has, so a repair must not bring others. */
const keepsCallIds = (before: Choice, after: Choice) =>
  before.calls.length === after.calls.length && before.calls.every(({ id }, index) => id === after.calls[index]?.id);

/** One verdict for each choice. It serves the proxy, the library and the command line alike. */
export function judge(reply: Pick<Reply, 'choices' | 'usage' | 'stored'>, court: ValidationContext): ChoiceVerdict[] {
  const { request, settings } = court;
  const deadline = performance.now() + LIMITS.checkMs;
  const context: CheckContext = {
    request,
    usage: reply.usage,
    choices: reply.choices.length,
    options: settings,
    deadline,
  };
  return reply.choices.map((choice) => {
    const verdict = findFaults(choice, context, court);
    if (verdict.faults.length === 0 || court.skipsRepair) return verdict;
    // A denied name must not be mended into an offered one that it resembles.
    if (verdict.faults.some(({ code }) => code === 'denied_tool')) return verdict;
    const repair = repairChoice(choice, context, settings.skipRepairs);
    if (!repair || (reply.stored && !keepsCallIds(choice, repair.choice))) return verdict;
    return findFaults(repair.choice, context, court).faults.length === 0 ? { ...verdict, repair } : verdict;
  });
}

export const allValid = (verdicts: ChoiceVerdict[]): boolean => verdicts.every(({ faults }) => faults.length === 0);

/** The faults that are reported for a reply. */
export const reportedFaults = (verdicts: ChoiceVerdict[]): Finding[] =>
  verdicts.flatMap(({ faults }) => faults).slice(0, LIMITS.faults);

/** The choices with each invalid one mended, if every one can be. */
export function repairedChoices(choices: Choice[], verdicts: ChoiceVerdict[]): Choice[] | undefined {
  if (verdicts.some(({ faults, repair }) => faults.length > 0 && !repair)) return undefined;
  return choices.map((choice, index) => verdicts[index]?.repair?.choice ?? choice);
}

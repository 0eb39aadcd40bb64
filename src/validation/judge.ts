import { type Finding, isIgnorable } from '../core/fault.ts';
import { LIMITS } from '../core/limits.ts';
import type { JudgeSettings } from '../core/options.ts';
import type { Choice, Reply } from '../core/reply.ts';
import type { ModelRequest } from '../core/request.ts';
import { matchesGlob } from '../util/glob.ts';
import { type CheckContext, checkChoice } from './checks/check.ts';
import type { AppliedRules } from './rules/rules.ts';
import { countedTogether } from './work.ts';

/** What a reply is judged against. */
export interface ValidationContext {
  request: ModelRequest;
  settings: JudgeSettings;
  rules?: AppliedRules;
}

export interface ChoiceVerdict {
  faults: Finding[];
  suspicions: Finding[];
  /** The findings that the `ignore` setting let through. */
  ignored: Finding[];
}

/** The parts of a reply that a verdict depends on. */
export type JudgedPart = Pick<Reply, 'choices' | 'usage'>;

export const checkContextFor = (reply: JudgedPart, { request, settings }: ValidationContext): CheckContext => ({
  request,
  usage: reply.usage,
  choices: reply.choices.length,
  options: settings,
});

function isIgnored(finding: Finding, { ignore }: JudgeSettings): boolean {
  const { code, tool, path } = finding;
  const fits = (pattern: string | undefined, text: string | null) =>
    pattern === undefined || matchesGlob(pattern, text ?? '');
  return (
    isIgnorable(finding) &&
    ignore.some((rule) => fits(rule.code, code) && fits(rule.tool, tool) && fits(rule.path, path))
  );
}

const keyOf = ({ call, code, path, message }: Finding) => `${call} ${code} ${path} ${message}`;

function joinFindings(failedChecks: Finding[], brokenRules: Finding[]): Finding[] {
  if (brokenRules.length === 0) return failedChecks;
  // What is wrong with a call's arguments does not matter if its tool is denied.
  const denied = new Set(brokenRules.filter(({ code }) => code === 'denied_tool').map(({ call }) => call));
  // A pinned schema may find the same fault as the request's schema. The rule's copy is kept, as it cannot be ignored.
  const foundByRules = new Set(brokenRules.map(keyOf));
  const others = failedChecks.filter((finding) => !denied.has(finding.call) && !foundByRules.has(keyOf(finding)));
  return [...others, ...brokenRules];
}

function judgeChoice(choice: Choice, context: CheckContext, { settings, rules }: ValidationContext): ChoiceVerdict {
  const brokenRules = rules?.check(choice, context) ?? [];
  const verdict: ChoiceVerdict = { faults: [], suspicions: [], ignored: [] };
  for (const finding of joinFindings(checkChoice(choice, context), brokenRules))
    verdict[isIgnored(finding, settings) ? 'ignored' : finding.suspected ? 'suspicions' : 'faults'].push(finding);
  return verdict;
}

/** Runs every check and rule, and gives one verdict for each choice. The proxy, the library and the CLI all use it. */
export function judge(reply: JudgedPart, validation: ValidationContext): ChoiceVerdict[] {
  const context = checkContextFor(reply, validation);
  return countedTogether(() => reply.choices.map((choice) => judgeChoice(choice, context, validation)));
}

export const allValid = (verdicts: ChoiceVerdict[]): boolean => verdicts.every(({ faults }) => faults.length === 0);

export const findingsOf = ({ faults, suspicions }: ChoiceVerdict): Finding[] => [...faults, ...suspicions];

/** A sound reply has neither a fault nor a suspicion. */
export const isSound = ({ faults, suspicions }: ChoiceVerdict): boolean => faults.length + suspicions.length === 0;

/** Whether one of our own limits stopped the check. The model is not to blame for that, so it is not asked again. */
export const reachedLimit = (verdicts: ChoiceVerdict[]): boolean =>
  verdicts.some(({ faults }) => faults.some(({ code }) => code === 'unchecked_call'));

/** The faults that are reported for a reply. */
export const reportedFaults = (verdicts: ChoiceVerdict[]): Finding[] =>
  verdicts.flatMap(({ faults }) => faults).slice(0, LIMITS.faults);

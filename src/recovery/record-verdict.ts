// What events keep of a judged reply. Under `capture: metadata` that is no value that the model wrote.
import type { Attempt, Ending, RecordedCall, RecordedFinding, RecordedRepair } from '../core/events.ts';
import { FAULTS, type Finding, isIgnorable } from '../core/fault.ts';
import { LIMITS } from '../core/limits.ts';
import type { Call, Choice, Reply } from '../core/reply.ts';
import { findTool, type Tool } from '../core/tool.ts';
import { isObject } from '../util/json/value.ts';
import { leakIn } from '../validation/checks/leak.ts';
import { type ChoiceVerdict, findingsOf, isSound } from '../validation/judge.ts';
import { pinsFor } from '../validation/rules/pinned.ts';
import { pathWithoutData } from './path-without-data.ts';
import type { RequestContext } from './request-context.ts';
import type { JudgedCandidate } from './strategy.ts';

const NAME_LENGTH = 200;
const TEXT_BEFORE_LEAK = 400;

interface Capture {
  tools: readonly Tool[];
  pinnedTools: readonly Tool[];
  keepsValues: boolean;
}

function captureFor({ validation }: JudgedCandidate, { request, settings }: RequestContext): Capture {
  const offered = validation.request.tools;
  // A tool that a rule took away is still declared, so its name is not recorded as the model's invention.
  const tools = offered === request.tools ? offered : [...offered, ...request.tools];
  return { tools, pinnedTools: settings.pinnedTools ?? [], keepsValues: settings.capture === 'calls' };
}

/** A model may write its arguments into the name, so without values an unknown name ends where a legal one would. */
function recordName(name: string, { tools, keepsValues }: Capture): string {
  if (tools.some((tool) => tool.name === name)) return name;
  return (keepsValues ? name : (/^[\w.-]*/.exec(name)?.[0] ?? '')).slice(0, NAME_LENGTH);
}

function recordCall(call: Call, capture: Capture, withArguments: boolean): RecordedCall {
  const tool = findTool(capture.tools, call);
  return {
    name: tool ? call.name : recordName(call.name, capture),
    arguments: capture.keepsValues && withArguments ? call.arguments : undefined,
    declared: tool !== undefined,
  };
}

/** Of all rules, only a pinned schema reports the codes that the request's own schema does, and those can be ignored. */
const isPinned = ({ code, fromRule }: Finding): boolean => fromRule === true && isIgnorable({ code });

/** Adds what explains the finding to the record of its call. */
function noteFinding(recorded: RecordedCall, call: Call, finding: Finding, { tools, pinnedTools }: Capture): void {
  recorded.schema ??= findTool(tools, call)?.schema;
  if (!finding.suspected) recorded.faultCount = (recorded.faultCount ?? 0) + 1;
  if (isPinned(finding)) recorded.pinnedSchema ??= pinsFor(call, pinnedTools)[0]?.schema;
}

function recordPath({ path, tool }: Finding, { tools, pinnedTools, keepsValues }: Capture): string | null {
  if (keepsValues || !path) return path;
  const schemas = [...tools, ...pinnedTools].filter(({ name }) => name === tool).map(({ schema }) => schema);
  return pathWithoutData(path, schemas.filter(isObject));
}

/** The calls of all choices are recorded in one list, and `firstCall` is where those of this finding's choice begin. */
function recordFinding(finding: Finding, firstCall: number, capture: Capture): RecordedFinding {
  const { code, tool, message, call, schemaPath } = finding;
  return {
    code,
    tool: tool && recordName(tool, capture),
    path: recordPath(finding, capture),
    message: capture.keepsValues ? message : FAULTS[code],
    call: call === undefined ? undefined : firstCall + call,
    schemaPath,
    pinned: isPinned(finding) || undefined,
  };
}

/** Sinks keep only the start of a long text, so the record begins shortly before the leaked call. */
function recordLeak({ reply, verdicts, validation }: JudgedCandidate): Pick<Attempt, 'text' | 'inReasoning'> {
  const leaks = verdicts.map((verdict) => findingsOf(verdict).find(({ code }) => code === 'leaked_call'));
  const index = leaks.findIndex(Boolean);
  const choice = reply.choices[index];
  if (!choice) return {};
  const found = leakIn(choice, validation.request);
  const field = found?.field ?? (/\S/.test(choice.text) ? 'text' : 'reasoning');
  const text = choice[field];
  const start = (found?.leak.start ?? text.lastIndexOf(leaks[index]?.tool ?? '')) - TEXT_BEFORE_LEAK;
  return {
    text: start > 0 ? `…${text.slice(start).replace(/^[\udc00-\udfff]/, '')}` : text,
    inReasoning: field === 'reasoning' || undefined,
  };
}

/** A retry's arguments are kept even when it is valid, because they are what the client got instead. */
export function recordVerdict(judged: JudgedCandidate, context: RequestContext, isRetry: boolean): Partial<Attempt> {
  const { reply, verdicts } = judged;
  const capture = captureFor(judged, context);
  const isAllSound = verdicts.every(isSound);

  const calls: RecordedCall[] = [];
  const found: Record<keyof ChoiceVerdict, RecordedFinding[]> = { faults: [], suspicions: [], ignored: [] };
  for (const [index, verdict] of verdicts.entries()) {
    const firstCall = calls.length;
    const made = (reply.choices[index] as Choice).calls;
    for (const call of made) calls.push(recordCall(call, capture, isRetry || !isAllSound));
    for (const list of ['faults', 'suspicions', 'ignored'] as const) {
      for (const finding of verdict[list].slice(0, LIMITS.faults - found[list].length))
        found[list].push(recordFinding(finding, firstCall, capture));
    }
    for (const finding of findingsOf(verdict)) {
      const { call } = finding;
      if (call !== undefined)
        noteFinding(calls[firstCall + call] as RecordedCall, made[call] as Call, finding, capture);
    }
  }

  return {
    calls,
    faults: found.faults,
    suspicions: found.suspicions.length > 0 ? found.suspicions : undefined,
    ignored: found.ignored.length > 0 ? found.ignored : undefined,
    finishReasons: reply.choices.map(({ finish }) => finish),
    ...(capture.keepsValues && !isAllSound && recordLeak(judged)),
  };
}

export function recordRepair(repaired: JudgedCandidate, context: RequestContext): RecordedRepair {
  const { repair, mode } = context.settings;
  const capture = captureFor(repaired, context);
  return {
    applied: repair && mode === 'enforce',
    steps: repaired.repairSteps ?? [],
    calls: repaired.reply.choices.flatMap(({ calls }) => calls.map((call) => recordCall(call, capture, true))),
  };
}

export function endingOf({ choices }: Reply): Ending {
  if (choices.some(({ calls }) => calls.length > 0)) return 'call';
  const answers = ({ text, serverCalls, hasOtherContent }: Choice) =>
    /\S/.test(text) || serverCalls?.length || hasOtherContent;
  return choices.some(answers) ? 'answer' : 'empty';
}

// What events keep of a judged reply. Under `capture: metadata` that is no value that the model wrote.
import type { Attempt, Ending, RecordedCall, RecordedRepair } from '../core/events.ts';
import { FAULTS, type Finding } from '../core/fault.ts';
import { LIMITS } from '../core/limits.ts';
import type { Call, Choice, Reply } from '../core/reply.ts';
import { findTool, type Tool } from '../core/tool.ts';
import { type ChoiceVerdict, findingsOf, isSound } from '../validation/judge.ts';
import type { RequestContext } from './request-context.ts';
import type { JudgedCandidate } from './strategy.ts';

const NAME_LENGTH = 200;

interface Capture {
  tools: readonly Tool[];
  keepsValues: boolean;
}

function captureFor({ validation }: JudgedCandidate, { request, settings }: RequestContext): Capture {
  const offered = validation.request.tools;
  // A tool that a rule took away is still declared, so its name is not recorded as the model's invention.
  const tools = offered === request.tools ? offered : [...offered, ...request.tools];
  return { tools, keepsValues: settings.capture === 'calls' };
}

/** A model may write its arguments into the name, so without values an unknown name ends where a legal one would. */
function recordName(name: string, { tools, keepsValues }: Capture): string {
  if (tools.some((tool) => tool.name === name)) return name;
  return (keepsValues ? name : (/^[\w.-]*/.exec(name)?.[0] ?? '')).slice(0, NAME_LENGTH);
}

function recordCall(call: Call, capture: Capture, withArguments: boolean, withSchema: boolean): RecordedCall {
  const tool = findTool(capture.tools, call);
  return {
    name: tool ? call.name : recordName(call.name, capture),
    arguments: capture.keepsValues && withArguments ? call.arguments : undefined,
    declared: tool !== undefined,
    schema: withSchema ? tool?.schema : undefined,
  };
}

/** The calls of all choices are recorded in one list, and `firstCall` is where those of this finding's choice begin. */
const recordFinding = (
  { code, tool, path, message, call, schemaPath }: Finding,
  firstCall: number,
  capture: Capture,
) => ({
  code,
  tool: tool && recordName(tool, capture),
  path,
  message: capture.keepsValues ? message : FAULTS[code],
  call: call === undefined ? undefined : firstCall + call,
  schemaPath,
});

/** A retry's arguments are kept even when it is valid, because they are what the client got instead. */
export function recordVerdict(judged: JudgedCandidate, context: RequestContext, isRetry: boolean): Partial<Attempt> {
  const { reply, verdicts } = judged;
  const capture = captureFor(judged, context);
  const withArguments = isRetry || !verdicts.every(isSound);

  const calls: RecordedCall[] = [];
  const found: Record<keyof ChoiceVerdict, Finding[]> = { faults: [], suspicions: [], ignored: [] };
  for (const [index, verdict] of verdicts.entries()) {
    for (const list of ['faults', 'suspicions', 'ignored'] as const) {
      for (const finding of verdict[list].slice(0, LIMITS.faults - found[list].length))
        found[list].push(recordFinding(finding, calls.length, capture));
    }
    const faulty = new Set(findingsOf(verdict).map(({ call }) => call));
    for (const [position, call] of (reply.choices[index] as Choice).calls.entries())
      calls.push(recordCall(call, capture, withArguments, faulty.has(position)));
  }

  const leaking = reply.choices.find((_, index) =>
    findingsOf(verdicts[index] as ChoiceVerdict).some(({ code }) => code === 'leaked_call'),
  );
  return {
    calls,
    faults: found.faults,
    suspicions: found.suspicions.length > 0 ? found.suspicions : undefined,
    ignored: found.ignored.length > 0 ? found.ignored : undefined,
    finishReasons: reply.choices.map(({ finish }) => finish),
    text: capture.keepsValues && leaking ? (/\S/.test(leaking.text) ? leaking.text : leaking.reasoning) : undefined,
  };
}

export function recordRepair(repaired: JudgedCandidate, context: RequestContext): RecordedRepair {
  const { repair, mode } = context.settings;
  const capture = captureFor(repaired, context);
  return {
    applied: repair && mode === 'enforce',
    steps: repaired.repairSteps ?? [],
    calls: repaired.reply.choices.flatMap(({ calls }) => calls.map((call) => recordCall(call, capture, true, false))),
  };
}

export function endingOf({ choices }: Reply): Ending {
  if (choices.some(({ calls }) => calls.length > 0)) return 'call';
  const answers = ({ text, serverCalls, hasOtherContent }: Choice) =>
    /\S/.test(text) || serverCalls?.length || hasOtherContent;
  return choices.some(answers) ? 'answer' : 'empty';
}

// What events keep of an attempt.
import type { Attempt, RecordedCall } from '../core/events.ts';
import { FAULTS, type Finding } from '../core/fault.ts';
import { LIMITS } from '../core/limits.ts';
import type { RequestSettings } from '../core/options.ts';
import type { Call, Choice, Reply } from '../core/reply.ts';
import { findTool, type Tool } from '../core/tool.ts';
import { allValid, type ChoiceVerdict, repairedChoices } from '../validation/judge.ts';

const NAME_LENGTH = 200;

/** A model may write its arguments into the name, so without values a name ends where a legal one would. */
const nameIn = (name: string, keepsValues: boolean) =>
  (keepsValues ? name : (/^[\w.-]*/.exec(name)?.[0] ?? '')).slice(0, NAME_LENGTH);

export interface Recording {
  tools: readonly Tool[];
  settings: RequestSettings;
  /** An earlier attempt was rejected, so this one's calls are what the client got instead. */
  isRetry: boolean;
}

export function recordVerdict(
  reply: Reply,
  verdicts: ChoiceVerdict[],
  { tools, settings, isRetry }: Recording,
): Partial<Attempt> {
  const keepsValues = settings.capture === 'calls';
  const isValid = allValid(verdicts);
  const recordName = (name: string) => (tools.some((tool) => tool.name === name) ? name : nameIn(name, keepsValues));

  function recordCall(call: Call, hasFault = false): RecordedCall {
    const tool = findTool(tools, call);
    return {
      name: tool ? call.name : recordName(call.name),
      arguments: keepsValues && (isRetry || !isValid) ? call.arguments : undefined,
      declared: tool !== undefined,
      schema: hasFault ? tool?.schema : undefined,
    };
  }

  const calls: RecordedCall[] = [];
  const found: Record<'faults' | 'ignored', Finding[]> = { faults: [], ignored: [] };
  for (const [index, verdict] of verdicts.entries()) {
    for (const list of ['faults', 'ignored'] as const) {
      for (const { code, tool, path, message, call, schemaPath } of verdict[list].slice(
        0,
        LIMITS.faults - found[list].length,
      )) {
        found[list].push({
          code,
          tool: tool && recordName(tool),
          path,
          message: keepsValues ? message : FAULTS[code],
          call: call === undefined ? undefined : calls.length + call,
          schemaPath,
        });
      }
    }
    const faulty = new Set(verdict.faults.map(({ call }) => call));
    for (const [position, call] of (reply.choices[index] as Choice).calls.entries())
      calls.push(recordCall(call, faulty.has(position)));
  }

  const record: Partial<Attempt> = {
    calls,
    faults: found.faults,
    ignored: found.ignored.length > 0 ? found.ignored : undefined,
    usage: reply.usage,
    responseId: reply.id,
    responseModel: reply.model,
    finishReasons: reply.choices.map(({ finish }) => finish),
  };
  if (isValid) return record;

  const leaking = reply.choices.find((_, index) => verdicts[index]?.faults.some(({ code }) => code === 'leaked_call'));
  if (keepsValues) record.text = leaking && (leaking.text || leaking.reasoning);
  const repaired = repairedChoices(reply.choices, verdicts);
  record.repair = repaired && {
    applied: settings.repair && settings.mode === 'enforce',
    steps: [...new Set(verdicts.flatMap(({ repair }) => repair?.steps ?? []))],
    calls: repaired.flatMap((choice) => choice.calls.map((call) => recordCall(call))),
  };
  return record;
}

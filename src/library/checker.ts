import { defaultsOf, SCHEMA } from '../config/schema.ts';
import { toolsFrom } from '../config/tool-files.ts';
import { type Fault, toFault } from '../core/fault.ts';
import type { RequestSettings } from '../core/options.ts';
import type { Call } from '../core/reply.ts';
import { requestWithTools } from '../core/request.ts';
import { findTool, type Tool } from '../core/tool.ts';
import { feedbackFor } from '../recovery/strategies/feedback/wording.ts';
import { repairChoices } from '../recovery/strategies/repair/repair-choices.ts';
import { InputError } from '../util/input-error.ts';
import { tryParse } from '../util/json/value.ts';
import { allValid, judge, reportedFaults } from '../validation/judge.ts';
import { type CheckerOptions, readOptions, refuseSchemaObject, textOf } from './checker-input.ts';

export type { Fault, FaultCode } from '../core/fault.ts';
export type { CheckerOptions };

export interface CallToCheck {
  name: string;
  namespace?: string | null;
  /** The text that the model wrote, or the value that an SDK has parsed from it. */
  arguments?: unknown;
  /** The same, under the name that Messages and custom tools give it. */
  input?: unknown;
}

export type CheckResult =
  | {
      valid: true;
      faults: [];
      /** The tool's name, which repair may have corrected. */
      name: string;
      /** Parsed; for a tool that takes free text, that text. */
      arguments: unknown;
      /** The repair steps that it took to make the call valid. */
      repairs: string[];
    }
  | {
      valid: false;
      faults: Fault[];
      /** What the proxy would send the model as the call's result. */
      feedback: string;
    };

export interface Checker {
  check(call: CallToCheck): CheckResult;
}

/**
 * The proxy's own check, in-process. `tools` is a list of definitions in the shape of Chat Completions, Responses,
 * Messages or MCP.
 *
 * @example
 * const checker = createChecker(tools);
 * const result = checker.check(toolCall.function);
 * if (result.valid) run(result.name, result.arguments);
 * else messages.push({ role: 'tool', tool_call_id: toolCall.id, content: result.feedback });
 */
export function createChecker(tools: unknown, options: CheckerOptions = {}): Checker {
  const read = toolsFrom(tools);
  read.forEach(refuseSchemaObject);
  return checkerFor(read, readOptions(options));
}

const DEFAULTS = defaultsOf(SCHEMA) as unknown as RequestSettings;

function toCall(given: CallToCheck, tools: readonly Tool[]): Call {
  if (typeof given?.name !== 'string')
    throw new InputError('check: the call has no name; of a Chat Completions call, pass its `function`');
  const named = { name: given.name, namespace: given.namespace ?? undefined };
  const kind = findTool(tools, named)?.kind ?? 'function';
  return {
    name: named.name,
    namespace: named.namespace,
    kind,
    id: 'checked',
    arguments: textOf(given.arguments ?? given.input ?? {}),
  };
}

/** The same for tools and options that have been read already. */
export function checkerFor(tools: readonly Tool[], options: CheckerOptions = {}): Checker {
  // Repair is off unless asked for, because a caller may go on to run the original call.
  const settings = { ...DEFAULTS, repair: false, ...options };
  const validation = { request: requestWithTools(tools), settings };
  return {
    check(given) {
      const call = toCall(given, tools);
      const reply = { choices: [{ text: '', reasoning: '', calls: [call], finish: 'calls' as const }] };
      const verdicts = judge(reply, validation);
      if (allValid(verdicts)) return validResult(call, []);

      const repaired = settings.repair
        ? repairChoices({ reply, verdicts, validation }, settings.skipRepairs)
        : undefined;
      // There is one result, so a call that repair would split into several stays invalid.
      const [only, ...others] = repaired?.choices[0]?.calls ?? [];
      if (repaired && only && others.length === 0 && allValid(judge(repaired, validation)))
        return validResult(only, repaired.steps);

      const feedback = feedbackFor([call], verdicts[0]?.faults ?? [], validation.request.toolChoice).join('\n');
      return { valid: false, faults: reportedFaults(verdicts).map(toFault), feedback };
    },
  };
}

function validResult({ kind, name, arguments: text }: Call, repairs: string[]): CheckResult {
  const parsed = kind === 'freeform' ? text : tryParse(text.trim() || '{}');
  return { valid: true, faults: [], name, arguments: parsed, repairs };
}

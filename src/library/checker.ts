import { defaultsOf, SCHEMA } from '../config/schema.ts';
import { toolsFrom } from '../config/tool-files.ts';
import { type Fault, toFault } from '../core/fault.ts';
import type { RequestSettings } from '../core/options.ts';
import type { Call } from '../core/reply.ts';
import { requestWithTools } from '../core/request.ts';
import { findTool, type Tool } from '../core/tool.ts';
import { feedbackFor } from '../recovery/strategies/feedback/wording.ts';
import { InputError } from '../util/input-error.ts';
import { tryParse } from '../util/json/value.ts';
import { type ChoiceVerdict, judge, reportedFaults } from '../validation/judge.ts';
import { type CheckerOptions, readOptions, refuseSchemaObject, textOf } from './checker-input.ts';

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
      /** The tool's name, which repair may have mended. */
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

/** For tools and options that have been read already. */
export function checkerFor(tools: readonly Tool[], options: CheckerOptions = {}): Checker {
  const settings = { ...DEFAULTS, ...options };
  const court = { request: requestWithTools(tools), settings, skipsRepair: !settings.repair };
  return {
    check(given) {
      const call = toCall(given, tools);
      const [verdict] = judge({ choices: [{ text: '', reasoning: '', calls: [call], finish: 'calls' }] }, court) as [
        ChoiceVerdict,
      ];
      // One call may not be repaired into several here, since there is one result.
      const mended = verdict.repair?.choice.calls.length === 1 ? verdict.repair : undefined;
      if (verdict.faults.length > 0 && !mended) {
        return {
          valid: false,
          faults: reportedFaults([verdict]).map(toFault),
          feedback: feedbackFor([call], verdict.faults, court.request.toolChoice).join('\n'),
        };
      }
      const final = mended?.choice.calls[0] ?? call;
      const parsed = final.kind === 'freeform' ? final.arguments : tryParse(final.arguments.trim() || '{}');
      return { valid: true, faults: [], name: final.name, arguments: parsed, repairs: mended?.steps ?? [] };
    },
  };
}

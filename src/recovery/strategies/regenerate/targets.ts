// Works out which calls of a failed reply to ask for again, and what is known of each.

import type { FaultCode, Finding } from '../../../core/fault.ts';
import type { RequestSettings } from '../../../core/options.ts';
import type { Call, Choice } from '../../../core/reply.ts';
import type { ModelRequest } from '../../../core/request.ts';
import { findTool, isRecommendable, type Tool } from '../../../core/tool.ts';
import { type ChoiceVerdict, findingsOf } from '../../../validation/judge.ts';
import { type SimpleSchema, simplifySchema } from '../../../validation/schema/simplify.ts';
import { runIfAffordable } from '../../../validation/work.ts';
import type { JudgedCandidate } from '../../strategy.ts';
import { judgeAsync, repairAsync } from '../../worker/offload.ts';
import { wordsOf } from './support/words.ts';

/** One call to ask for. */
export interface Target {
  /** The faulty call. There is none if it was swallowed, or was written as text that could not be read. */
  call?: Call;
  /** The tools that the new call may be to. */
  tools: Tool[];
  /** The model has named its tool already, so only the arguments are in question. */
  isToolKnown: boolean;
}

export interface Plan {
  /** The reply's calls. Those that are no target's are valid, and are kept. */
  calls: Call[];
  targets: Target[];
  /** The schema of each target's tools, in the form from which a grammar is written. */
  schemas: Map<Tool, SimpleSchema>;
}

const SERVED: ReadonlySet<FaultCode> = new Set([
  'unknown_tool',
  'malformed_arguments',
  'missing_argument',
  'wrong_type',
  'unexpected_argument',
  'invalid_value',
  'leaked_call',
  'unparsed_call',
  'empty_reply',
]);

/** Each call takes its own requests, so with more than this, asking for the whole reply again is cheaper. */
const MAX_TARGETS = 4;

/**
 * A grammar leaves the model no way to say that it meant no call. So a leak that is only suspected, and may be an
 * example in an answer, is left to feedback, like everything that a valid call would not put right.
 */
function isServed({ code, call, fromRule, suspected }: Finding, { finish }: Choice): boolean {
  if (code === 'tool_choice_violated') return call === undefined && finish !== 'cut';
  return SERVED.has(code) && !fromRule && !(suspected && code === 'leaked_call');
}

function callableTools({ tools, toolChoice: { mode, names } }: ModelRequest): Tool[] {
  if (mode === 'none') return [];
  return tools.filter((tool) => tool.kind === 'function' && (names?.includes(tool.name) ?? isRecommendable(tool)));
}

const UNDOING = /^(?:delete|remove|drop|destroy|purge|erase|clear|cancel|revoke|undo|kill|stop|close|disable|logout)$/;
const undoes = (name: string) => wordsOf(name).some((word) => UNDOING.test(word));

/**
 * The tools that an invented name may have meant. The grammar makes the model pick one, so `cancel_order` must not be
 * offered `place_order`, nor `show_order` be offered `delete_order`.
 */
const standInsFor = ({ name }: Call, callable: Tool[]) => callable.filter((tool) => undoes(tool.name) === undoes(name));

/** The choice with whatever repair can put right already, and what is still wrong with it. */
async function afterRepair(failed: JudgedCandidate, settings: RequestSettings): Promise<[Choice, ChoiceVerdict]> {
  const repaired = settings.repair ? await repairAsync(failed, settings.skipRepairs) : undefined;
  const [choice] = (repaired ?? failed.reply).choices;
  const [verdict] = repaired
    ? await judgeAsync({ ...failed.reply, choices: repaired.choices }, failed.validation)
    : failed.verdicts;
  return [choice as Choice, verdict as ChoiceVerdict];
}

/** A grammar is written on the thread that serves requests, so schemas that need more than this are left to feedback. */
const GRAMMAR_SHARE_OF_LIMITS = 1 / 200;

function withSchemas(calls: Call[], targets: Target[]): Plan | undefined {
  const tools = [...new Set(targets.flatMap((target) => target.tools))];
  const simplifyAll = () => new Map(tools.map((tool) => [tool, simplifySchema(tool.schema)]));
  const schemas = runIfAffordable(GRAMMAR_SHARE_OF_LIMITS, simplifyAll);
  return schemas && { calls, targets, schemas };
}

/** Gives nothing where regenerating does not apply. */
export async function planFor(failed: JudgedCandidate, settings: RequestSettings): Promise<Plan | undefined> {
  const callable = callableTools(failed.validation.request);
  if (failed.reply.choices.length !== 1 || callable.length === 0) return undefined;
  const [choice, verdict] = await afterRepair(failed, settings);
  const findings = findingsOf(verdict);
  if (!findings.every((finding) => isServed(finding, choice))) return undefined;

  const { calls } = choice;
  // The client's next turn answers a stored reply's calls by their ids, so none can be added.
  if (failed.reply.stored && (calls.length === 0 || calls.length !== failed.reply.choices[0]?.calls.length))
    return undefined;
  if (calls.length === 0) {
    const named = callable.filter(({ name }) => findings.some(({ tool }) => tool === name));
    const targets = [{ tools: named.length > 0 ? named : callable, isToolKnown: false }];
    return withSchemas(calls, targets);
  }
  // A lost call beside others may be a copy of one of them.
  if (findings.some(({ call }) => call === undefined)) return undefined;

  const targets = calls
    .filter((_, position) => findings.some(({ call }) => call === position))
    .map((call): Target => {
      const tool = findTool(callable, call);
      return { call, tools: tool ? [tool] : standInsFor(call, callable), isToolKnown: tool !== undefined };
    });
  // A declared tool that takes free text has no schema to regenerate under, and must not be replaced by another tool.
  const isPossible = ({ call, tools, isToolKnown }: Target) =>
    isToolKnown || (tools.length > 0 && !(call && findTool(failed.validation.request.tools, call)));
  return targets.length > 0 && targets.length <= MAX_TARGETS && targets.every(isPossible)
    ? withSchemas(calls, targets)
    : undefined;
}

// Converts what a check reads into plain data that can be sent to a worker thread, and back.

import { LIMITS } from '../../core/limits.ts';
import type { JudgeSettings } from '../../core/options.ts';
import type { Call, Choice } from '../../core/reply.ts';
import type { ModelRequest, Step, Turn } from '../../core/request.ts';
import type { Tool } from '../../core/tool.ts';
import { parseExact, stringifyExact } from '../../util/json/exact.ts';
import type { JudgedPart, ValidationContext } from '../../validation/judge.ts';
import { readsHistory } from '../../validation/rules/rules.ts';
import { isEngineLimit } from '../../validation/work.ts';
import { validationFor } from '../offered-tools.ts';

/** `Fields` with no optional key, so that the compiler points here when a field is added and not sent. */
type Every<Fields> = { [Key in keyof Required<Fields>]: Fields[Key] };

/** A schema travels as text, which keeps the digits of its large numbers. */
export type SentTool = Omit<Tool, 'schema'> & { schema?: string };
type SentStep = Omit<Step, 'result'> & { result?: string };

export interface SentValidation {
  request: Every<Omit<ModelRequest, 'tools' | 'turn'>>;
  turn: Omit<Turn, 'rounds'> & { rounds: SentStep[][] };
  /** The tools that calls are checked against. */
  tools: SentTool[];
  /** The tools of the client's request, before rules took any away. Absent if no rule is configured. */
  declared?: SentTool[];
  /** The JudgeSettings, as JSON. */
  settings: string;
}

function schemaText(schema: unknown): string {
  try {
    return stringifyExact(schema);
  } catch (error) {
    if (!isEngineLimit(error)) throw error;
    // The schema is too deep to write. This one is refused for the same reason, and the other tools stay usable.
    return `${'{"not":'.repeat(LIMITS.depth)}{}${'}'.repeat(LIMITS.depth)}`;
  }
}

export const packTool = (tool: Tool): SentTool => ({
  ...tool,
  schema: tool.schema === undefined ? undefined : schemaText(tool.schema),
});

export const unpackTool = (tool: SentTool): Tool => ({
  ...tool,
  schema: tool.schema === undefined ? undefined : parseExact(tool.schema),
});

/** No check reads a call's `opaque` fields, and they need not be plain data. */
const withoutOpaque = ({ opaque: _opaque, ...call }: Call): Call => call;

/** In place of its `opaque` fields each call gets its position, by which `unpackChoices` finds them again. */
export function packReply({ choices, usage }: JudgedPart): JudgedPart {
  const packCall = (call: Call, position: number) => (call.opaque ? { ...call, opaque: { position } } : call);
  return { usage, choices: choices.map((choice) => ({ ...choice, calls: choice.calls.map(packCall) })) };
}

/** Puts the `opaque` fields of `original` back into the choices that a worker made from it. */
export const unpackChoices = (choices: Choice[], original: JudgedPart): Choice[] =>
  choices.map((choice, index) => {
    const opaqueAt = (position: unknown) => original.choices[index]?.calls[position as number]?.opaque;
    const calls = choice.calls.map((call) =>
      call.opaque ? { ...call, opaque: opaqueAt(call.opaque.position) } : call,
    );
    return { ...choice, calls };
  });

export function packValidation({ request, settings, rules }: ValidationContext): SentValidation {
  const { model, stream, moreToolsUpstream, toolChoice, maxTokens, wantsJson } = request;
  const { unknownArguments, formats, ignore, nudge, pinnedTools, policy, gates, maxRepeats, maxSteps, skills } =
    settings;
  const judgeSettings: Every<JudgeSettings> = {
    unknownArguments,
    formats,
    ignore,
    nudge,
    pinnedTools,
    policy,
    gates,
    maxRepeats,
    maxSteps,
    skills,
  };
  const turn = request.turn();
  const packStep = (step: Step): SentStep => ({ ...step, call: withoutOpaque(step.call), result: step.result?.() });
  return {
    request: { model, stream, moreToolsUpstream, toolChoice, maxTokens, wantsJson },
    // The checks only count the rounds, and it is the rules that read them.
    turn: { ...turn, rounds: turn.rounds.map((round) => (readsHistory(settings) ? round().map(packStep) : [])) },
    tools: request.tools.map(packTool),
    declared: rules && [...rules.offered, ...(rules.narrowing?.without ?? [])].map(packTool),
    settings: stringifyExact(judgeSettings),
  };
}

export function unpackValidation(sent: SentValidation): ValidationContext {
  const unpackStep = ({ result, ...step }: SentStep): Step =>
    result === undefined ? step : { ...step, result: () => result };
  const rounds = sent.turn.rounds.map((round) => round.map(unpackStep));
  const turn = { ...sent.turn, rounds: rounds.map((steps) => () => steps) };
  const request = { ...sent.request, tools: sent.tools.map(unpackTool), turn: () => turn };
  const settings = parseExact(sent.settings) as JudgeSettings;
  const rules = sent.declared && validationFor({ ...request, tools: sent.declared.map(unpackTool) }, settings).rules;
  return { request, settings, rules };
}

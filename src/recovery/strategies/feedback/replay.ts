import { LIMITS } from '../../../core/limits.ts';
import type { Call, Choice, Reply } from '../../../core/reply.ts';
import type { ModelRequest } from '../../../core/request.ts';
import { findTool, isLegalName, type Tool, toLegalName } from '../../../core/tool.ts';
import type { Replay } from '../../../protocols/protocol.ts';
import { Json } from '../../../util/json/json.ts';
import { type ChoiceVerdict, findingsOf, isSound } from '../../../validation/judge.ts';
import { feedbackFor } from './wording.ts';

/** Servers refuse a history with an illegal name or with arguments that do not parse. The feedback quotes what came. */
function legalCall(call: Call, tools: readonly Tool[]): Call {
  if (call.kind === 'builtin') return call;
  const keepsName = isLegalName(call.name) || findTool(tools, call);
  const parses =
    call.kind === 'freeform' || Json.tryRead(call.arguments, { maxDepth: LIMITS.depth })?.kind === 'object';
  return {
    ...call,
    name: keepsName ? call.name : toLegalName(call.name) || 'unnamed',
    arguments: parses ? call.arguments : '{}',
  };
}

function legalChoice(choice: Choice, tools: readonly Tool[]): Choice {
  const calls = choice.calls.map((call) => legalCall(call, tools));
  // Servers refuse an empty message. Leaving it out would put two user messages in a row, which they refuse too.
  const text = /\S/.test(choice.text) ? choice.text : calls.length > 0 ? '' : '(no reply)';
  return { ...choice, text, calls };
}

/** The first invalid choice, as the next attempt's history shows it. */
export function replayOf(reply: Reply, verdicts: ChoiceVerdict[], { tools, toolChoice }: ModelRequest): Replay {
  const position = verdicts.findIndex((verdict) => !isSound(verdict));
  const choice = reply.choices[position] as Choice;
  const feedback = feedbackFor(choice.calls, findingsOf(verdicts[position] as ChoiceVerdict), toolChoice);
  return { reply, position, choice: legalChoice(choice, tools), feedback };
}

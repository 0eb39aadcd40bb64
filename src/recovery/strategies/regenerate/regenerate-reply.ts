import type { Call, Choice } from '../../../core/reply.ts';
import { conversationText } from '../../../protocols/common/conversation-text.ts';
import { Json } from '../../../util/json/json.ts';
import { keyOfCall } from '../../../validation/canonical.ts';
import { leakIn } from '../../../validation/checks/leak.ts';
import type { Candidate, JudgedCandidate, StrategyContext } from '../../strategy.ts';
import { withUnseenContent } from '../edit-candidate.ts';
import type { Sources } from './merge.ts';
import { regenerateCall } from './regenerate-call.ts';
import { Evidence } from './support/evidence.ts';
import type { Plan, Target } from './targets.ts';

/** The values alone, since a key must not support a placeholder that repeats it, such as `"user_id": "user_id"`. */
function valuesIn(json: Json): string[] {
  if (json.kind === 'object' || json.kind === 'array') return json.members().flatMap(({ value }) => valuesIn(value));
  return [json.kind === 'string' ? (json.parse() as string) : json.text];
}

/** What the model wrote for the call the first time. */
function firstWording({ call }: Target, failed: JudgedCandidate): string {
  if (call) {
    const json = Json.tryRead(call.arguments);
    return json ? valuesIn(json).join('\n') : call.arguments;
  }
  const choice = failed.reply.choices[0] as Choice;
  const found = leakIn(choice, failed.validation.request);
  return found ? choice[found.field].slice(found.leak.start) : (choice.parserError ?? '');
}

export async function regenerateReply(
  failed: JudgedCandidate,
  plan: Plan,
  context: StrategyContext,
): Promise<Candidate | undefined> {
  const { protocol, request, firstBody } = context;
  let conversation: string | undefined;
  const turn = request.turn();
  const user = new Evidence(() => turn.userText);
  // Models that reason loop at temperature 0, and their servers often refuse it.
  const greedy = !failed.reply.choices[0]?.reasoning && !failed.reply.usage?.reasoning;

  const { schemas } = plan;
  const hasSiblings = plan.calls.length > 1;
  let { calls } = plan;
  for (const target of plan.targets) {
    const all = new Evidence(() => {
      conversation ??= conversationText(firstBody, protocol.conversationFields);
      return `${conversation}\n${firstWording(target, failed)}`;
    });
    const sources: Sources = { all, user };
    const result = await regenerateCall(target, { context, sources, schemas, hasSiblings, greedy });
    if ('dropped' in result) return context.drop(result.dropped);
    if ('ownReply' in result) return withUnseenContent(failed, result.ownReply) ?? context.drop('ids_stored');

    // Made to write a call, a model readily writes a sibling again or, if it had finished, one from earlier in the turn.
    const made: Call[] = target.call ? calls : turn.rounds.flatMap((round) => round().map(({ call }) => call));
    const key = keyOfCall(result.call);
    if (made.some((other) => other !== target.call && keyOfCall(other) === key)) return context.drop('repeated_call');
    calls = target.call ? calls.map((call) => (call === target.call ? result.call : call)) : [result.call];
  }
  return withUnseenContent(failed, { calls, finish: 'calls' });
}

import type { DropReason } from '../../../core/events.ts';
import type { Call, Choice } from '../../../core/reply.ts';
import { fullName, type Tool } from '../../../core/tool.ts';
import type { SimpleSchema } from '../../../validation/schema/simplify.ts';
import type { StrategyContext } from '../../strategy.ts';
import { FailedArguments } from './failed-arguments.ts';
import { callGrammar, listGrammar, toolGrammar } from './grammar.ts';
import { agree, type Merged, mergeArguments, type Sources } from './merge.ts';
import { sample, type WrittenCall } from './sampler.ts';
import type { Plan, Target } from './targets.ts';

/** A call with more JSON than this is too slow to ask for twice. */
const SHORT_CALL_BYTES = 600;

export interface Regeneration {
  context: StrategyContext;
  sources: Sources;
  schemas: Plan['schemas'];
  /** The failed reply has several calls. */
  hasSiblings: boolean;
  greedy: boolean;
}

export type Regenerated = { call: Call } | { dropped: DropReason } | { ownReply: Choice };

interface Option {
  tool: Tool;
  schema: SimpleSchema;
  failed: FailedArguments;
}

/** Asks for one call under a grammar, and keeps it only if its values have support and a second sample agrees. */
export async function regenerateCall(
  target: Target,
  { context, sources, schemas, hasSiblings, greedy }: Regeneration,
): Promise<Regenerated> {
  const options: Option[] = [];
  for (const tool of target.tools) {
    const failed = await FailedArguments.of(target.call, tool, context.settings);
    options.push({ tool, schema: schemas.get(tool) as SimpleSchema, failed });
  }
  const grammar = callGrammar(
    options.map(({ tool, schema, failed }) => toolGrammar(tool, schema, failed, hasSiblings)),
  );
  const read = (written: WrittenCall | undefined): (Option & Merged) | undefined => {
    const option = options.find(({ tool }) => fullName(tool) === written?.name);
    return (
      option && written && { ...option, ...mergeArguments(option.failed, written.arguments, option.schema, sources) }
    );
  };

  const first = await sample(grammar, greedy, context);
  if (!first) return { dropped: 'grammar_refused' };
  const choice = first.reply.choices[0] as Choice;
  // The server ignored the grammar, or the model chose a real call over text. No value was forced, so it is judged as usual.
  if (choice.calls.length > 0 && !first.reply.isFromOllama) return { ownReply: choice };

  const [written] = first.written;
  const merged = read(written);
  if (!written || !merged) return { dropped: 'no_call' };
  if (merged.isAnotherCall) return { dropped: 'samples_differ' };
  if (merged.text === undefined || isUnprompted(target, merged, context)) return { dropped: 'unsupported_value' };

  const isShort = written.arguments.bytes.length <= SHORT_CALL_BYTES;
  const hasChosen = merged.newValues.size > 0 || (!target.isToolKnown && options.length > 1);
  if (isShort && hasChosen && !first.reply.unrepeatable) {
    // Where no call is known, a list also shows whether the model wanted several. Otherwise sampling makes the second differ.
    const second = await (target.call
      ? sample(grammar, false, context)
      : sample(listGrammar(grammar), greedy, context));
    for (const other of second?.written.map(read) ?? []) {
      if (other?.tool !== merged.tool || !agree(merged, other)) return { dropped: 'samples_differ' };
      // An optional value that both samples insist on may be what the user meant, in words that we cannot match, such
      // as "imperial" for "in Fahrenheit". Only a failed call that did without it shows that it is safe to leave out.
      if (!merged.failed.json && [...merged.unsupported].some((path) => other.unsupported.has(path)))
        return { dropped: 'unsupported_value' };
    }
  }
  const { name, namespace } = merged.tool;
  return { call: { kind: 'function', id: '', name, namespace, arguments: merged.text } };
}

/**
 * A model that named no declared tool may have wanted none, and the grammar still makes it pick one. So that call must
 * take something from the conversation, unless its tool takes nothing or the client demanded a call.
 */
function isUnprompted({ isToolKnown, call }: Target, merged: Option & Merged, { request }: StrategyContext): boolean {
  if (isToolKnown || request.toolChoice.mode === 'required' || merged.quotesConversation) return false;
  const keepsValues = merged.failed.json?.members().some(({ key }) => merged.schema.properties?.has(key));
  return call ? !keepsValues : merged.schema.properties?.size !== 0;
}

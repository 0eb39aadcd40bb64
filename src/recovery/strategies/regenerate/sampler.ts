import { ApiError } from '../../../core/api-error.ts';
import { LIMITS } from '../../../core/limits.ts';
import type { Choice, Reply } from '../../../core/reply.ts';
import { refusesRetry } from '../../../protocols/upstream-errors.ts';
import { Json } from '../../../util/json/json.ts';
import type { Fields } from '../../../util/json/value.ts';
import type { StrategyContext } from '../../strategy.ts';
import { LIST_KEY } from './grammar.ts';

/** A call as the model wrote it under the grammar. */
export interface WrittenCall {
  name: string;
  arguments: Json;
}

export interface Sample {
  reply: Reply;
  /** The calls that the grammar made the model write. There are none if the reply is not the JSON that was asked for. */
  written: WrittenCall[];
}

/** OpenRouter answers 404 if no provider has a feature, and some servers answer 501. */
const isRefusal = (error: ApiError) => refusesRetry(error) || error.status === 404 || error.status === 501;

function callsIn({ text }: Choice): WrittenCall[] {
  // Some servers leave the reasoning in the text, before the JSON.
  const json =
    Json.tryRead(text.replace(/^.*?<\/think>/s, ''), { maxDepth: LIMITS.depth }) ??
    Json.tryRead(text, { maxDepth: LIMITS.depth });
  return (json?.get(LIST_KEY)?.items() ?? (json ? [json] : [])).flatMap((call) => {
    const [name, given] = [call.get('name')?.parse(), call.get('arguments')];
    return typeof name === 'string' && given?.kind === 'object' ? { name, arguments: given } : [];
  });
}

/** Ollama always enforces the grammar, and with some templates its parser then takes the JSON for a call. */
function writtenCalls({ choices, isFromOllama }: Reply): WrittenCall[] {
  const choice = choices[0] as Choice;
  if (choice.calls.length === 0) return callsIn(choice);
  if (!isFromOllama) return [];
  return choice.calls.flatMap((call) => {
    const given = Json.tryRead(call.arguments, { maxDepth: LIMITS.depth });
    return given?.kind === 'object' ? { name: call.name, arguments: given } : [];
  });
}

/** Asks the model to answer under a schema, unseen by the client. Gives nothing if the server will not do that. */
export async function sample(
  schema: Fields,
  wantsGreedy: boolean,
  context: StrategyContext,
): Promise<Sample | undefined> {
  const { protocol, firstBody, refusals } = context;
  const greedy = wantsGreedy && !refusals.has(context, 'temperature');
  try {
    const reply = await context.askUnseen({ body: protocol.withStructuredOutput(firstBody, { schema, greedy }) });
    return { reply, written: writtenCalls(reply) };
  } catch (error) {
    if (!(error instanceof ApiError) || (!error.origin.body && error.origin.inStream === undefined)) throw error;
    if (isRefusal(error)) {
      // Some models take only their default temperature.
      const refused = greedy && /temperature/i.test(error.message) ? 'temperature' : 'grammar';
      refusals.add(context, refused);
      return refused === 'temperature' ? sample(schema, false, context) : undefined;
    }
    // A server may also crash on one grammar. That says nothing about the next, so it is not remembered.
    if (error.status >= 500) return undefined;
    throw error;
  }
}

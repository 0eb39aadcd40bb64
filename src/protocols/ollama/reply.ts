import { unreadable } from '../../core/api-error.ts';
import { type Call, type Choice, newCallId, type Reply } from '../../core/reply.ts';
import { Json, writeJson } from '../../util/json/json.ts';
import { asNumber, asString, type Fields, isObject } from '../../util/json/value.ts';
import { Deviations } from '../common/deviations.ts';
import { normaliseCalls } from '../common/normalise-calls.ts';
import { errorInReply, readObject, textOf } from '../common/reading.ts';
import { asUnchecked, type Unchecked } from '../common/unchecked.ts';
import type { WireRequest } from '../protocol.ts';
import { readCalls, writeCalls } from './call.ts';
import type { ChatResponse, Message } from './wire-types.ts';

export interface OllamaWire {
  /** The whole reply, or the last line of a stream. */
  envelope: Unchecked<ChatResponse>;
}

/** Ollama has no `usage` object. Its token counts and timings are fields of the reply itself. */
const USAGE_FIELD = /_(count|duration)$/;

function usageFieldsOf(envelope: Fields): Fields | undefined {
  const fields = Object.entries(envelope).filter(([key]) => USAGE_FIELD.test(key));
  return fields.length > 0 ? Object.fromEntries(fields) : undefined;
}

/** A missing id is no deviation here, since Ollama's clients need none. */
const withId = (call: Call): Call => (call.id ? call : { ...call, id: newCallId() });

export function toReply(
  envelope: Unchecked<ChatResponse>,
  { text, reasoning, calls: rawCalls }: Pick<Choice, 'text' | 'reasoning' | 'calls'>,
  deviations: Deviations,
): Reply<OllamaWire> {
  const calls = normaliseCalls(rawCalls.map(withId), deviations);
  const reason = envelope.done_reason;
  // Ollama ends a reply with `stop` whether it has calls or not.
  const finish = reason === 'length' ? 'cut' : calls.length > 0 ? 'calls' : 'stop';
  const usageFields = usageFieldsOf(envelope);
  return {
    model: asString(envelope.model),
    choices: [{ text, reasoning, calls, finish, hasOtherContent: reason === 'load' || reason === 'unload' }],
    usage: usageFields && {
      input: asNumber(envelope.prompt_eval_count) ?? 0,
      output: asNumber(envelope.eval_count) ?? 0,
      cachedInput: asNumber(envelope.prompt_eval_cached_count),
    },
    usageFields,
    changed: deviations.first !== undefined,
    isFromOllama: true,
    wire: { envelope },
  };
}

export function readReply(body: Buffer): Reply<OllamaWire> {
  const source = body.toString();
  const envelope: Unchecked<ChatResponse> = readObject(source);
  if (envelope.error) throw errorInReply(source, false);
  if (!isObject(envelope.message)) throw unreadable('it has no message');
  const message = asUnchecked<Message>(envelope.message);
  const deviations = new Deviations();
  const calls = readCalls(message, () => Json.read(body).get('message'), deviations);
  return toReply(envelope, { text: textOf(message.content), reasoning: textOf(message.thinking), calls }, deviations);
}

/** Returns a whole reply, or the last line of a stream, around the given message. */
export function finalResponse(
  { choices: [choice], wire: { envelope }, usageFields }: Reply<OllamaWire>,
  model: string,
  message: Unchecked<Message>,
): Unchecked<ChatResponse> {
  const original = textOf(envelope.done_reason);
  return {
    // A reply that we made in place of an upstream's error has no envelope, and clients require these fields.
    model,
    created_at: new Date().toISOString(),
    ...envelope,
    message,
    done: true,
    done_reason: choice?.finish === 'cut' ? 'length' : original === '' || original === 'length' ? 'stop' : original,
    ...usageFields,
  };
}

export function writeReply(reply: Reply<OllamaWire>, { model }: WireRequest): string {
  const { text, calls } = reply.choices[0] as Choice;
  const original = asUnchecked<Message>(reply.wire.envelope.message);
  const message = { ...original, role: 'assistant', content: text, tool_calls: writeCalls(calls) };
  return writeJson(finalResponse(reply, model, message));
}

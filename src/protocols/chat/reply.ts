import type { Choice, Reply } from '../../core/reply.ts';
import { writeJson } from '../../util/json/json.ts';
import { Deviations } from '../common/deviations.ts';
import { isCut } from '../common/finish.ts';
import { contentText, newReply, readBody, readOpenAiUsage, textOf } from '../common/reading.ts';
import { asUnchecked, type Unchecked } from '../common/unchecked.ts';
import { LEGACY_ID, readPieces, writeCalls } from './call.ts';
import { CALLS, type RawChoice, readChoice } from './choice.ts';
import type { ChatRequest } from './request.ts';
import { joinMessages } from './server-calls.ts';
import type { AssistantMessage, Completion, CompletionChoice } from './wire-types.ts';

/** What the server sent for one choice, which is kept so that the choice can be written again. */
export interface ChoiceSource {
  /** The choice's own fields, such as `finish_reason`. */
  fields: Unchecked<CompletionChoice>;
  message: Unchecked<AssistantMessage>;
  /** The choice's call is in the older `function_call` form. */
  isLegacy: boolean;
}

export interface ChatWire {
  envelope: Unchecked<Completion>;
  choices: ChoiceSource[];
  /** In a stream, the usage came in a chunk with no choices. */
  usageCameAlone?: boolean;
}

export function toReply(
  envelope: Unchecked<Completion>,
  raw: RawChoice[],
  request: ChatRequest,
  deviations: Deviations,
): Reply<ChatWire> {
  const choices = raw.map((choice) => readChoice(choice, envelope.usage, request, deviations));
  const wire = raw.map(({ fields, message }, position) => {
    const first = choices[position]?.calls[0];
    return { fields, message, isLegacy: first ? first.id === LEGACY_ID : request.isLegacy };
  });
  return newReply({ envelope, choices: wire }, choices, readOpenAiUsage, deviations);
}

export function readReply(body: Buffer, request: ChatRequest): Reply<ChatWire> {
  const deviations = new Deviations();
  const { envelope, entries } = readBody(body, 'choices', deviations, 1);
  const raw = entries.map(([fields, span]): RawChoice => {
    // Some servers put the message of a whole reply in `delta`, as if it were a chunk.
    const key = fields.message == null && fields.delta ? 'delta' : 'message';
    const message = asUnchecked<AssistantMessage>(fields[key]);
    const pieces = readPieces(message, () => span()?.get(key), deviations);
    if (Array.isArray(fields.messages) && fields.messages.length > 0) {
      const joined = joinMessages(fields.messages, () => span()?.get('messages'), deviations);
      // A reply that is written anew has only `message`, since the list would still hold the calls as they came.
      return {
        fields: { ...fields, messages: undefined },
        message: { ...message, content: contentText(message.content) + joined.text },
        pieces: [...pieces, ...joined.pieces],
        answeredIds: joined.answeredIds,
      };
    }
    if (key === 'delta' || !message.role || fields.index == null)
      deviations.note('a choice lacks its message, role or index');
    return { fields, message, pieces };
  });
  return toReply(envelope, raw, request, deviations);
}

export function finishReason({ calls, finish }: Choice, { fields, isLegacy }: ChoiceSource): string {
  const original = textOf(fields.finish_reason);
  if (finish === 'cut') return isCut(original) ? original : 'length';
  if (finish === 'calls' && calls.length > 0) return isLegacy ? 'function_call' : 'tool_calls';
  return original === '' || isCut(original) || CALLS.test(original) ? 'stop' : original;
}

export function writeReply({ choices, wire, usageFields }: Reply<ChatWire>, { model }: ChatRequest): string {
  const written = choices.map((choice, position): Unchecked<CompletionChoice> => {
    const source = wire.choices[position] as ChoiceSource;
    const { fields, message } = source;
    const content = choice.text === contentText(message.content) ? message.content : choice.text || null;
    return {
      ...fields,
      index: fields.index ?? position,
      delta: undefined,
      message: {
        ...message,
        role: 'assistant',
        content: content ?? null,
        ...writeCalls(choice.calls, source.isLegacy),
      },
      finish_reason: finishReason(choice, source),
    };
  });
  const completion: Unchecked<Completion> = {
    // A reply that we made in place of an upstream's error has no envelope, and SDKs require these fields.
    id: 'chatcmpl-callsieve',
    created: 0,
    model,
    ...wire.envelope,
    object: 'chat.completion',
    choices: written,
    usage: usageFields,
  };
  return writeJson(completion);
}

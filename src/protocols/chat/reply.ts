import type { Call, Choice, Reply } from '../../core/reply.ts';
import { writeJson } from '../../util/json/json.ts';
import { asString } from '../../util/json/value.ts';
import { Deviations } from '../common/deviations.ts';
import { normaliseCalls, normaliseFinish } from '../common/normalise-calls.ts';
import { contentText, newReply, readBody, readOpenAiUsage, textOf } from '../common/reading.ts';
import type { Unchecked } from '../common/unchecked.ts';
import { asUnchecked } from '../common/unchecked.ts';
import { type CallPiece, LEGACY_ID, readPieces, wireType, writeCalls } from './call.ts';
import { isSignedThinking, reasoningFields, reasoningText } from './reasoning.ts';
import type { ChatRequest } from './request.ts';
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

const CUT = /^(length|content_filter|model_length|max_tokens|abort|error|insufficient_system_resource)$/i;
const CALLS = /^(tool_calls|function_call)$/;

export const isCut = (reason: unknown): boolean => CUT.test(textOf(reason));

/**
 * Some gateways send a call both in `tool_calls` and as `function_call`. Clients read one or the other, so the two
 * count as one call only if they are equal.
 */
function withoutLegacyDuplicate(pieces: CallPiece[], deviations: Deviations): CallPiece[] {
  const legacy = pieces.find(({ isLegacy }) => isLegacy);
  if (!legacy) return pieces;
  const listed = pieces.filter(({ isLegacy }) => !isLegacy);
  if (listed.length === 0 && pieces.length === 1) return [{ ...legacy, id: LEGACY_ID }];
  if (
    listed[0]?.name === legacy.name &&
    listed[0].arguments === legacy.arguments &&
    pieces.length === listed.length + 1
  )
    return listed;
  deviations.note('function_call and tool_calls hold different calls');
  return pieces;
}

const toCall = ({ kind, id, name, arguments: text, opaque }: CallPiece): Call => ({
  kind,
  id,
  name,
  arguments: text,
  opaque,
});

/** A choice before it is normalised, either from a whole reply or assembled from a stream. */
export interface RawChoice {
  fields: Unchecked<CompletionChoice>;
  message: Unchecked<AssistantMessage>;
  pieces: CallPiece[];
}

function readChoice({ fields, message, pieces }: RawChoice, request: ChatRequest, deviations: Deviations): Choice {
  const calls = normaliseCalls(withoutLegacyDuplicate(pieces, deviations).map(toCall), deviations);
  if (pieces.some((piece) => !piece.isLegacy && piece.type !== wireType(piece)))
    deviations.note('a call has a missing or wrong type');
  if (calls.length > 0 && !fields.finish_reason) deviations.note('a reply with calls has no finish reason');

  const reason = textOf(fields.finish_reason);
  const finish = isCut(reason) ? 'cut' : CALLS.test(reason) ? 'calls' : 'stop';
  // Gemini reports a call that it could not parse in the finish reason, which OpenRouter moves to a field of its own.
  const parserError = /malformed_function_call/i.exec(`${reason} ${asString(fields.native_finish_reason)}`)?.[0];
  return {
    text: contentText(message.content),
    reasoning: reasoningText(message),
    calls,
    finish: normaliseFinish(finish, calls, request, deviations),
    parserError,
  };
}

export function toReply(
  envelope: Unchecked<Completion>,
  raw: RawChoice[],
  request: ChatRequest,
  deviations: Deviations,
): Reply<ChatWire> {
  const choices = raw.map((choice) => readChoice(choice, request, deviations));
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
    if (key === 'delta' || !message.role || fields.index == null)
      deviations.note('a choice lacks its message, role or index');
    return { fields, message, pieces };
  });
  return toReply(envelope, raw, request, deviations);
}

/**
 * Replaces a retry's signed thinking with the first attempt's. The retry's signature covers feedback that the client
 * never saw, so the server would refuse it on the client's next turn.
 */
export function afterRetry(reply: Reply<ChatWire>, first: Reply<ChatWire>): Reply<ChatWire> {
  const [choice, ...others] = reply.wire.choices;
  if (!choice || !isSignedThinking(choice.message)) return reply;
  const signed = reasoningFields(choice.message);
  const unsigned = Object.entries(choice.message).filter(([key]) => !(key in signed));
  const message = { ...Object.fromEntries(unsigned), ...reasoningFields(first.wire.choices[0]?.message ?? {}) };
  return { ...reply, changed: true, wire: { ...reply.wire, choices: [{ ...choice, message }, ...others] } };
}

export function finishReason({ calls, finish }: Choice, { fields, isLegacy }: ChoiceSource): string {
  const original = textOf(fields.finish_reason);
  if (finish === 'cut') return original;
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

import type { Call, Choice } from '../../core/reply.ts';
import { asArray, asObject, asString } from '../../util/json/value.ts';
import type { Deviations } from '../common/deviations.ts';
import { endedBy, isCut, NO_REASON } from '../common/finish.ts';
import { normaliseCalls, normaliseFinish } from '../common/normalise-calls.ts';
import { contentText, textOf } from '../common/reading.ts';
import type { Unchecked } from '../common/unchecked.ts';
import { type CallPiece, LEGACY_ID, wireType } from './call.ts';
import { reasoningText } from './reasoning.ts';
import type { ChatRequest } from './request.ts';
import { countedTools, executedTools, isServerCall } from './server-calls.ts';
import type { AssistantMessage, CompletionChoice } from './wire-types.ts';

export const CALLS = /^(tool_calls|function_call)$/;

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
  /** The ids of the calls whose results are in the reply. */
  answeredIds?: Set<unknown>;
  /** The stream stopped after a call's name, so its blank arguments do not mean that it takes none. */
  stopsAfterName?: boolean;
}

export const isOtherPart = (part: unknown): boolean => !/^(text|thinking|undefined)$/.test(`${asObject(part).type}`);

const hasOtherContent = ({ refusal, audio, images, content }: Unchecked<AssistantMessage>) =>
  Boolean(refusal || audio) || asArray(images).length > 0 || asArray(content).some(isOtherPart);

export function readChoice(raw: RawChoice, usage: unknown, request: ChatRequest, deviations: Deviations): Choice {
  const { fields, message } = raw;
  const ranUpstream = raw.pieces.filter((piece) => isServerCall(piece, raw.answeredIds, request.tools));
  const pieces = raw.pieces.filter((piece) => !ranUpstream.includes(piece));
  const calls = normaliseCalls(withoutLegacyDuplicate(pieces, deviations).map(toCall), deviations);
  if (pieces.some((piece) => !piece.isLegacy && piece.type !== wireType(piece)))
    deviations.note('a call has a missing or wrong type');
  if (calls.length > 0 && !fields.finish_reason) deviations.note('a reply with calls has no finish reason');

  const reason = raw.stopsAfterName ? NO_REASON : textOf(fields.finish_reason);
  const finish = isCut(reason) ? 'cut' : CALLS.test(reason) ? 'calls' : 'stop';
  // Gemini reports a call that it could not parse in the finish reason, which OpenRouter moves to a field of its own.
  const parserError = /malformed_function_call/i.exec(`${reason} ${asString(fields.native_finish_reason)}`)?.[0];
  const choice: Choice = {
    text: contentText(message.content),
    reasoning: reasoningText(message),
    calls,
    finish: normaliseFinish(finish, calls, request, deviations),
    parserError,
    serverCalls: [
      ...ranUpstream.map(({ name }) => name),
      ...executedTools(message),
      ...countedTools(usage, request.tools),
    ],
    hasOtherContent: hasOtherContent(message),
    stoppedBy: message.refusal && calls.length === 0 ? 'refusal' : undefined,
  };
  return endedBy(reason, choice, deviations);
}

import type { Call, Choice, Reply } from '../../core/reply.ts';
import { writeJson } from '../../util/json/json.ts';
import { asObject, asString, type Fields } from '../../util/json/value.ts';
import { type Changes, normaliseCalls, normaliseFinish } from '../calls.ts';
import { contentText, newReply, readBody, readOpenAiUsage, textOf } from '../wire.ts';
import { type CallPiece, LEGACY_ID, readPieces, wireType, writeCalls } from './call.ts';
import { isSignedThinking, reasoningFields, reasoningText } from './reasoning.ts';
import type { ChatRequest } from './request.ts';

export interface WireChoice {
  /** The choice's own fields, such as `finish_reason`. */
  fields: Fields;
  message: Fields;
  /** Its call is a `function_call`. */
  isLegacy: boolean;
}

export interface ChatWire {
  envelope: Fields;
  choices: WireChoice[];
  /** In a stream, the usage came in a chunk with no choices. */
  usageCameAlone?: boolean;
}

const CUT = /^(length|content_filter|model_length|max_tokens|abort|error|insufficient_system_resource)$/i;
const CALLS = /^(tool_calls|function_call)$/;

export const isCut = (reason: unknown): boolean => CUT.test(textOf(reason));

/** Some gateways send a call both ways. Clients read one or the other, so both must be the checked one. */
function oneForm(pieces: CallPiece[], changes: Changes): CallPiece[] {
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
  changes.changed = true;
  return pieces;
}

const toCall = ({ kind, id, name, arguments: text, opaque }: CallPiece): Call => ({
  kind,
  id,
  name,
  arguments: text,
  opaque,
});

/** A choice as it came, or as its stream added up. */
export interface RawChoice {
  fields: Fields;
  message: Fields;
  pieces: CallPiece[];
}

function readChoice({ fields, message, pieces }: RawChoice, request: ChatRequest, changes: Changes): Choice {
  const calls = normaliseCalls(oneForm(pieces, changes).map(toCall), changes);
  if (pieces.some((piece) => !piece.isLegacy && piece.type !== wireType(piece))) changes.changed = true;
  if (calls.length > 0 && !fields.finish_reason) changes.changed = true;

  const reason = textOf(fields.finish_reason);
  const finish = isCut(reason) ? 'cut' : CALLS.test(reason) ? 'calls' : 'stop';
  // Gemini says it in the finish reason, which OpenRouter moves aside.
  const parserError = /malformed_function_call/i.exec(`${reason} ${asString(fields.native_finish_reason)}`)?.[0];
  return {
    text: contentText(message.content),
    reasoning: reasoningText(message),
    calls,
    finish: normaliseFinish(finish, calls, request, changes),
    parserError,
  };
}

export function toReply(envelope: Fields, raw: RawChoice[], request: ChatRequest, changes: Changes): Reply<ChatWire> {
  const choices = raw.map((choice) => readChoice(choice, request, changes));
  const wire = raw.map(({ fields, message }, position) => {
    const first = choices[position]?.calls[0];
    return { fields, message, isLegacy: first ? first.id === LEGACY_ID : request.isLegacy };
  });
  return newReply({ envelope, choices: wire }, choices, readOpenAiUsage, changes);
}

export function readReply(body: Buffer, request: ChatRequest): Reply<ChatWire> {
  const changes = { changed: false };
  const { envelope, entries } = readBody(body, 'choices', changes, 1);
  const raw = entries.map(([fields, span]): RawChoice => {
    // A server that mixes up the two forms puts its calls in `delta`.
    const key = fields.message == null && fields.delta ? 'delta' : 'message';
    const message = asObject(fields[key]);
    const pieces = readPieces(message, () => span()?.get(key), changes);
    if (key === 'delta' || !message.role || fields.index == null) changes.changed = true;
    return { fields, message, pieces };
  });
  return toReply(envelope, raw, request, changes);
}

/** Signed thinking is the first attempt's, since sending a retry's back would break the client's next turn. */
export function afterRetry(reply: Reply<ChatWire>, first: Reply<ChatWire>): Reply<ChatWire> {
  const [choice, ...others] = reply.wire.choices;
  if (!choice || !isSignedThinking(choice.message)) return reply;
  const signed = reasoningFields(choice.message);
  const unsigned = Object.entries(choice.message).filter(([key]) => !(key in signed));
  const message = { ...Object.fromEntries(unsigned), ...reasoningFields(first.wire.choices[0]?.message ?? {}) };
  return { ...reply, changed: true, wire: { ...reply.wire, choices: [{ ...choice, message }, ...others] } };
}

export function finishReason({ calls, finish }: Choice, { fields, isLegacy }: WireChoice): string {
  const given = textOf(fields.finish_reason);
  if (finish === 'cut') return given;
  if (finish === 'calls' && calls.length > 0) return isLegacy ? 'function_call' : 'tool_calls';
  return given === '' || isCut(given) || CALLS.test(given) ? 'stop' : given;
}

export function writeReply({ choices, wire, usageFields }: Reply<ChatWire>): string {
  const written = choices.map((choice, position) => {
    const source = wire.choices[position] as WireChoice;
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
  return writeJson({ ...wire.envelope, object: 'chat.completion', choices: written, usage: usageFields });
}

import type { Choice, Reply, Usage } from '../../core/reply.ts';
import { writeJson } from '../../util/json/json.ts';
import { asNumber, type Fields } from '../../util/json/value.ts';
import { Deviations } from '../common/deviations.ts';
import { endedBy, isCut } from '../common/finish.ts';
import { normaliseCalls, normaliseFinish } from '../common/normalise-calls.ts';
import { callsIn, joinedText, type Part, type PartsWire, writeParts } from '../common/parts.ts';
import { newReply, readBody, textOf } from '../common/reading.ts';
import type { Unchecked } from '../common/unchecked.ts';
import type { WireRequest } from '../protocol.ts';
import { inputText, readBlock, writeBlock } from './block.ts';
import type { Message, TokenUsage } from './wire-types.ts';

const SCHEMA_FAILED = 'schema_enforcement_failed';
/** After these the client sends the turn back, and the model goes on with it. */
const PAUSED = /^(pause_turn|compaction)$/;

function readUsage(usage: Unchecked<TokenUsage>): Usage {
  const count = (key: keyof TokenUsage) => asNumber(usage[key]) ?? 0;
  return {
    // Unlike the other protocols, Messages does not include cached tokens in its input count.
    input: count('input_tokens') + count('cache_read_input_tokens') + count('cache_creation_input_tokens'),
    output: count('output_tokens'),
    cachedInput: asNumber(usage.cache_read_input_tokens),
  };
}

export function toReply(
  envelope: Unchecked<Message>,
  parts: Part[],
  request: WireRequest,
  deviations: Deviations,
  reason = textOf(envelope.stop_reason),
): Reply<PartsWire> {
  const calls = normaliseCalls(callsIn(parts), deviations);
  const isPaused = PAUSED.test(reason);
  const finish = isCut(reason) ? 'cut' : reason === 'tool_use' ? 'calls' : 'stop';
  const serverCalls = parts
    .map(({ fields }) => fields)
    .filter(({ type }) => type === 'server_tool_use' || type === 'mcp_tool_use');
  const choice: Choice = {
    text: joinedText(parts, 'text'),
    reasoning: joinedText(parts, 'reasoning'),
    calls,
    finish: normaliseFinish(finish, calls, request, deviations),
    serverCalls: serverCalls.map(({ name }) => textOf(name)),
    // The server says that these calls must not run. Without calls, it is the client's output format that failed.
    parserError: reason === SCHEMA_FAILED && calls.length > 0 ? 'the arguments do not match the schema' : undefined,
    hasOtherContent: isPaused || reason === SCHEMA_FAILED || parts.some(({ kind }) => kind === 'other'),
    stoppedBy: isPaused ? 'pause' : undefined,
  };
  const reply = newReply({ envelope, parts }, [endedBy(reason, choice, deviations)], readUsage, deviations);
  reply.unrepeatable ||=
    Boolean(request.body.get('thread')?.parse()) || serverCalls.some(({ type }) => type === 'mcp_tool_use');
  return reply;
}

export function readReply(body: Buffer, request: WireRequest): Reply<PartsWire> {
  const deviations = new Deviations();
  const { envelope, entries } = readBody(body, 'content', deviations);
  const parts = entries.map(([block, span]) => readBlock(block, inputText(block, span, deviations), request.tools));
  return toReply(envelope, parts, request, deviations);
}

/**
 * Replaces a retry's thinking with the first attempt's. The retry's signature covers feedback that the client never
 * saw, so the server would refuse it on the client's next turn.
 */
export function afterRetry(reply: Reply<PartsWire>, first: Reply<PartsWire>): Reply<PartsWire> {
  const firstParts = first.wire.parts;
  const leading = firstParts.findIndex(({ kind }) => kind !== 'reasoning');
  const thinking = leading < 0 ? firstParts : firstParts.slice(0, leading);
  const rest = reply.wire.parts.filter(({ kind }) => kind !== 'reasoning');
  if (thinking.length === 0 && rest.length === reply.wire.parts.length) return reply;
  return { ...reply, changed: true, wire: { ...reply.wire, parts: [...thinking, ...rest] } };
}

export function stopReason({ choices: [choice], wire }: Reply<PartsWire>): string {
  const original = textOf(wire.envelope.stop_reason);
  if (choice?.finish === 'cut') return isCut(original) ? original : 'max_tokens';
  if (original === SCHEMA_FAILED && choice?.parserError) return original;
  if (choice?.calls.length) return 'tool_use';
  return original === '' || original === 'tool_use' || isCut(original) ? 'end_turn' : original;
}

/** Returns the message's own fields, with a default for each missing field that SDKs require. */
export const messageFields = (
  envelope: Unchecked<Message>,
  usage: Fields | undefined,
  model: string,
): Unchecked<Message> => ({
  id: 'msg_callsieve',
  type: 'message',
  role: 'assistant',
  model,
  stop_sequence: null,
  ...envelope,
  usage: { input_tokens: 0, output_tokens: 0, ...usage },
});

export function writeReply(reply: Reply<PartsWire>, { model }: WireRequest): string {
  const content = writeParts(reply.wire.parts, reply.choices[0] as Choice, writeBlock);
  return writeJson({
    ...messageFields(reply.wire.envelope, reply.usageFields, model),
    content,
    stop_reason: stopReason(reply),
  });
}

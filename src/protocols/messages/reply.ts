import type { Choice, Reply, Usage } from '../../core/reply.ts';
import { writeJson } from '../../util/json/json.ts';
import { asNumber, type Fields } from '../../util/json/value.ts';
import { type Changes, normaliseCalls, normaliseFinish } from '../calls.ts';
import { callsIn, joinedText, type Part, type PartsWire, writeParts } from '../parts.ts';
import type { WireRequest } from '../protocol.ts';
import { newReply, readBody, textOf } from '../wire.ts';
import { inputText, readBlock, writeBlock } from './block.ts';

const CUT = /^(max_tokens|server_timeout|refusal|model_context_window_exceeded|schema_enforcement_failed)$/;
/** Server-run tools that only read, and so may run again. */
const READS_ONLY = /^(web_search|web_fetch|tool_search|advisor)/;

export const isCut = (reason: unknown): boolean => CUT.test(textOf(reason));

function readUsage(usage: Fields): Usage {
  const count = (key: string) => asNumber(usage[key]) ?? 0;
  return {
    // Here alone, cached tokens are not part of the input count.
    input: count('input_tokens') + count('cache_read_input_tokens') + count('cache_creation_input_tokens'),
    output: count('output_tokens'),
    cachedInput: asNumber(usage.cache_read_input_tokens),
  };
}

export function toReply(envelope: Fields, parts: Part[], request: WireRequest, changes: Changes): Reply<PartsWire> {
  const calls = normaliseCalls(callsIn(parts), changes);
  const reason = textOf(envelope.stop_reason);
  const finish = isCut(reason) ? 'cut' : reason === 'tool_use' ? 'calls' : 'stop';
  const ran = parts
    .map(({ fields }) => fields)
    .filter(({ type }) => type === 'server_tool_use' || type === 'mcp_tool_use');
  const choice: Choice = {
    text: joinedText(parts, 'text'),
    reasoning: joinedText(parts, 'reasoning'),
    calls,
    finish: normaliseFinish(finish, calls, request, changes),
    serverCalls: ran.map(({ name }) => textOf(name)),
  };
  const reply = newReply({ envelope, parts }, [choice], readUsage, changes);
  reply.unrepeatable =
    Boolean(request.body.get('thread')?.parse()) ||
    ran.some(({ type, name }) => type === 'mcp_tool_use' || !READS_ONLY.test(textOf(name)));
  return reply;
}

export function readReply(body: Buffer, request: WireRequest): Reply<PartsWire> {
  const changes = { changed: false };
  const { envelope, entries } = readBody(body, 'content', changes);
  const parts = entries.map(([block, span]) => readBlock(block, inputText(block, span, changes), request.tools));
  return toReply(envelope, parts, request, changes);
}

/** A retry's thinking is signed over feedback that the client never saw, so sending it back would break its next turn. */
export function afterRetry(reply: Reply<PartsWire>, first: Reply<PartsWire>): Reply<PartsWire> {
  const firstParts = first.wire.parts;
  const leading = firstParts.findIndex(({ kind }) => kind !== 'reasoning');
  const thinking = leading < 0 ? firstParts : firstParts.slice(0, leading);
  const rest = reply.wire.parts.filter(({ kind }) => kind !== 'reasoning');
  if (thinking.length === 0 && rest.length === reply.wire.parts.length) return reply;
  return { ...reply, changed: true, wire: { ...reply.wire, parts: [...thinking, ...rest] } };
}

export function stopReason({ choices: [choice], wire }: Reply<PartsWire>): string {
  const given = textOf(wire.envelope.stop_reason);
  if (choice?.finish === 'cut') return given;
  if (choice?.calls.length) return 'tool_use';
  return given === '' || given === 'tool_use' || isCut(given) ? 'end_turn' : given;
}

/** The fields without which SDKs refuse a message, under those that came. */
export const messageFields = ({ wire, usageFields }: Reply<PartsWire>, model: string): Fields => ({
  id: 'msg_callsieve',
  type: 'message',
  role: 'assistant',
  model,
  stop_sequence: null,
  ...wire.envelope,
  usage: { input_tokens: 0, output_tokens: 0, ...usageFields },
});

export function writeReply(reply: Reply<PartsWire>, { model }: WireRequest): string {
  const content = writeParts(reply.wire.parts, reply.choices[0] as Choice, writeBlock);
  return writeJson({ ...messageFields(reply, model), content, stop_reason: stopReason(reply) });
}

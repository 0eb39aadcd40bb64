import type { Choice, Reply } from '../../core/reply.ts';
import { writeJson } from '../../util/json/json.ts';
import { asString, type Fields } from '../../util/json/value.ts';
import { type Changes, normaliseCalls } from '../calls.ts';
import { callsIn, joinedText, type Part, type PartsWire, writeParts } from '../parts.ts';
import { newReply, readBody, readOpenAiUsage, textOf } from '../wire.ts';
import { toolsInOutput } from './definitions.ts';
import { builtinName, readItem, writeItem } from './item.ts';
import type { ResponsesRequest } from './request.ts';

/** Server-run tools that change nothing, and so may run again. */
const READS_ONLY = /^(web_search|file_search|tool_search|image_generation)/;

/** A server that keeps nothing says so in its response, whatever the request asked. */
export const isStored = (request: ResponsesRequest, envelope: Fields): boolean =>
  request.stored && envelope.store !== false;

export function toReply(
  envelope: Fields,
  parts: Part[],
  request: ResponsesRequest,
  changes: Changes,
): Reply<PartsWire> {
  const calls = normaliseCalls(callsIn(parts), changes);
  const others = parts.filter(({ kind }) => kind === 'other').map(({ fields }) => fields);
  const ran = others.filter(({ type }) => /_call$|^program$|^mcp_approval_request$/.test(textOf(type)));
  const isWhole =
    (envelope.status ?? 'completed') === 'completed' && calls.every(({ opaque }) => opaque?.status !== 'incomplete');
  const choice: Choice = {
    text: joinedText(parts, 'text'),
    reasoning: joinedText(parts, 'reasoning'),
    calls,
    finish: isWhole ? (calls.length > 0 ? 'calls' : 'stop') : 'cut',
    serverCalls: ran.flatMap((item) => [builtinName(item, request.tools), asString(item.name) ?? []].flat()),
  };
  const reply = newReply({ envelope, parts }, [choice], readOpenAiUsage, changes);
  reply.loadedTools = toolsInOutput(others);
  reply.unrepeatable = request.inConversation || ran.some(({ type }) => !READS_ONLY.test(textOf(type)));
  reply.stored = isStored(request, envelope);
  return reply;
}

export function readReply(body: Buffer, request: ResponsesRequest): Reply<PartsWire> {
  const changes = { changed: false };
  const { envelope, entries } = readBody(body, 'output', changes);
  const parts = entries.map(([item, span]) => readItem(item, span, request.tools, changes));
  return toReply(envelope, parts, request, changes);
}

/** The fields without which SDKs refuse a response, under those that came. */
export const responseFields = (envelope: Fields, model: string): Fields => ({
  id: 'resp_callsieve',
  object: 'response',
  created_at: 0,
  model,
  ...envelope,
  // Some servers repeat the text here, markup included. SDKs work it out by themselves.
  output_text: undefined,
});

export function endedResponse(reply: Reply<PartsWire>, output: Fields[], model: string): Fields {
  const status =
    reply.choices[0]?.finish === 'cut' ? {} : { status: 'completed', incomplete_details: null, error: null };
  return { ...responseFields(reply.wire.envelope, model), ...status, output, usage: reply.usageFields };
}

export const writeReply = (reply: Reply<PartsWire>, { model }: ResponsesRequest): string =>
  writeJson(endedResponse(reply, writeParts(reply.wire.parts, reply.choices[0] as Choice, writeItem), model));

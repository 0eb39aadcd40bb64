import type { Choice, Reply } from '../../core/reply.ts';
import type { Tool } from '../../core/tool.ts';
import { writeJson } from '../../util/json/json.ts';
import { asArray, asObject, asString } from '../../util/json/value.ts';
import { Deviations } from '../common/deviations.ts';
import { endedBy } from '../common/finish.ts';
import { normaliseCalls } from '../common/normalise-calls.ts';
import { callsIn, joinedText, type Part, type PartsWire, writeParts } from '../common/parts.ts';
import { newReply, readBody, readOpenAiUsage, textOf } from '../common/reading.ts';
import type { Unchecked } from '../common/unchecked.ts';
import { toolsInOutput } from './definitions.ts';
import { builtinName, readItem, writeItem } from './item.ts';
import type { ResponsesRequest } from './request.ts';
import type { Item, ResponseObject } from './wire-types.ts';

/** OpenRouter's items are named after its tools, such as `openrouter:bash`. */
const SERVER_CALL = /_call$|^program$|^mcp_approval_request$|^openrouter:/;

const serverCallName = (item: Unchecked<Item>, tools: readonly Tool[]) =>
  item.type === 'custom_tool_call' ? textOf(item.name) : builtinName(item, tools);

/** A server that stores nothing sets `store: false` in its response, whatever the request asked for. */
export const isStored = (request: ResponsesRequest, envelope: Unchecked<ResponseObject>): boolean =>
  request.stored && envelope.store !== false;

export function toReply(
  envelope: Unchecked<ResponseObject>,
  parts: Part[],
  request: ResponsesRequest,
  deviations: Deviations,
  hasAudio = false,
): Reply<PartsWire> {
  const calls = normaliseCalls(callsIn(parts), deviations);
  const others = parts.filter(({ kind }) => kind === 'other').map(({ fields }) => fields);
  const serverCalls = others.filter(({ type }) => SERVER_CALL.test(textOf(type)));
  const contentTypes = parts.flatMap(({ kind, fields }) =>
    kind === 'text' ? asArray(fields.content).map((part) => asObject(part).type) : [],
  );
  const isComplete =
    (envelope.status ?? 'completed') === 'completed' && calls.every(({ opaque }) => opaque?.status !== 'incomplete');
  const choice: Choice = {
    text: joinedText(parts, 'text'),
    reasoning: joinedText(parts, 'reasoning'),
    calls,
    finish: isComplete ? (calls.length > 0 ? 'calls' : 'stop') : 'cut',
    serverCalls: serverCalls.flatMap((item) => [
      ...new Set([serverCallName(item, request.tools), asString(item.name) ?? []].flat()),
    ]),
    hasOtherContent:
      hasAudio || others.length > 0 || contentTypes.some((type) => type !== 'output_text' && type !== 'text'),
    stoppedBy: calls.length === 0 && contentTypes.includes('refusal') ? 'refusal' : undefined,
  };
  const reason = textOf(asObject(envelope.incomplete_details).reason);
  const reply = newReply({ envelope, parts }, [endedBy(reason, choice, deviations)], readOpenAiUsage, deviations);
  reply.loadedTools = toolsInOutput(others);
  reply.unrepeatable ||= request.inConversation;
  reply.stored = isStored(request, envelope);
  return reply;
}

export function readReply(body: Buffer, request: ResponsesRequest): Reply<PartsWire> {
  const deviations = new Deviations();
  const { envelope, entries } = readBody(body, 'output', deviations);
  const parts = entries.map(([item, span]) => readItem(item, span, request.tools, deviations));
  return toReply(envelope, parts, request, deviations);
}

/** Returns the response's own fields, with a default for each missing field that SDKs require. */
export const responseFields = (envelope: Unchecked<ResponseObject>, model: string): Unchecked<ResponseObject> => ({
  id: 'resp_callsieve',
  object: 'response',
  created_at: 0,
  model,
  ...envelope,
  // Some servers repeat the text here, including any leaked call. SDKs compute this field themselves.
  output_text: undefined,
});

export function endedResponse(
  reply: Reply<PartsWire>,
  output: Unchecked<Item>[],
  model: string,
): Unchecked<ResponseObject> {
  const status =
    reply.choices[0]?.finish === 'cut' ? {} : { status: 'completed', incomplete_details: null, error: null };
  return { ...responseFields(reply.wire.envelope, model), ...status, output, usage: reply.usageFields };
}

export const writeReply = (reply: Reply<PartsWire>, { model }: ResponsesRequest): string =>
  writeJson(endedResponse(reply, writeParts(reply.wire.parts, reply.choices[0] as Choice, writeItem), model));

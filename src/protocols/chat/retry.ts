import type { Json } from '../../util/json/json.ts';
import { appended, textIn } from '../common/history.ts';
import { SCHEMA_NAME, sharedEdits } from '../common/structured-output.ts';
import type { Replay, StructuredOutput } from '../protocol.ts';
import { writeCalls } from './call.ts';
import { reasoningFields } from './reasoning.ts';
import type { ChatWire } from './reply.ts';
import type { AssistantMessage, Message } from './wire-types.ts';

export function retry(body: Json, { reply, position, choice, feedback }: Replay<ChatWire>): Json {
  const { message = {}, isLegacy = false } = reply.wire.choices[position] ?? {};
  const attempt: AssistantMessage = {
    role: 'assistant',
    // Some servers refuse an empty string beside calls.
    content: choice.text || null,
    ...reasoningFields(message),
    ...writeCalls(choice.calls, isLegacy),
  };
  const answers = feedback.map((content, index): Message => {
    const call = choice.calls[index];
    if (!call) return { role: 'user', content };
    return isLegacy ? { role: 'function', name: call.name, content } : { role: 'tool', tool_call_id: call.id, content };
  });
  return body.with({ messages: appended(body.get('messages'), [attempt, ...answers]) });
}

export const withStructuredOutput = (body: Json, output: StructuredOutput): Json =>
  body.with({
    ...sharedEdits(body, output),
    function_call: undefined,
    response_format: { type: 'json_schema', json_schema: { name: SCHEMA_NAME, schema: output.schema } },
  });

/** Gemini signs each call in `extra_content`. Gateways keep Claude's and OpenAI's reasoning in the other two fields. */
function withoutSignatures(message: Json): Json {
  if (textIn(message, 'role') !== 'assistant') return message;
  const calls = message.get('tool_calls')?.items() ?? [];
  return message.with({
    reasoning_details: undefined,
    thinking_blocks: undefined,
    extra_content: undefined,
    ...(calls.length > 0 && { tool_calls: calls.map((call) => call.with({ extra_content: undefined })) }),
  });
}

export const forOtherServer = (body: Json): Json =>
  body.with({ messages: body.get('messages')?.items().map(withoutSignatures) });

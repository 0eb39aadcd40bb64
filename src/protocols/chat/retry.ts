import type { Reply } from '../../core/reply.ts';
import { Json } from '../../util/json/json.ts';
import { appended, textIn } from '../common/history.ts';
import { SCHEMA_NAME, sharedEdits } from '../common/structured-output.ts';
import type { Unchecked } from '../common/unchecked.ts';
import type { Replay, StructuredOutput } from '../protocol.ts';
import { writeCalls } from './call.ts';
import { isSignedThinking, reasoningFields } from './reasoning.ts';
import type { ChatWire } from './reply.ts';
import type { ChatRequest } from './request.ts';
import { withThoughtSignature } from './thought-signature.ts';
import type { AssistantMessage, Message, RequestBody } from './wire-types.ts';

/** These would make the server go on with the last message of our request, as if the model had begun it. */
const NO_PREFILL: Unchecked<RequestBody> = { continue_final_message: undefined, add_generation_prompt: undefined };

/** Returns the start of the answer that the client wrote for the model, if the history ends in one. */
function prefillIn(history: Json | undefined): Json | undefined {
  const last = history?.items().at(-1);
  const hasCalls = last?.get('tool_calls')?.items().length || last?.get('function_call')?.parse();
  return last && textIn(last, 'role') === 'assistant' && !hasCalls ? last : undefined;
}

const withoutLast = (history: Json | undefined) => Json.of(history?.items().slice(0, -1));

/** Mistral, DeepSeek and Moonshot mark a prefill in the message itself, and refuse the mark anywhere but at the end. */
const isMarked = (prefill: Json) => ['prefix', 'partial'].some((key) => prefill.get(key)?.parse() === true);

export function retry(body: Json, { reply, position, choice, feedback }: Replay<ChatWire>): Json {
  const { message = {}, isLegacy = false } = reply.wire.choices[position] ?? {};
  const history = body.get('messages');
  const prefill = prefillIn(history);
  // The client's messages stay as they are wherever they can. A marked prefill cannot, so it joins the attempt.
  const joined = prefill && isMarked(prefill) ? prefill : undefined;
  const attempt: AssistantMessage = {
    role: 'assistant',
    // Some servers refuse an empty string beside calls.
    content: (joined ? textIn(joined, 'content') : '') + choice.text || null,
    ...reasoningFields(message),
    ...writeCalls(withThoughtSignature(choice.calls, message, body, reply.model), isLegacy),
  };
  const answers = feedback.map((content, index): Message => {
    const call = choice.calls[index];
    if (!call) return { role: 'user', content };
    return isLegacy ? { role: 'function', name: call.name, content } : { role: 'tool', tool_call_id: call.id, content };
  });
  return body.with({
    ...NO_PREFILL,
    messages: appended(joined ? withoutLast(history) : history, [attempt, ...answers]),
  });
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

export function afterEdit(reply: Reply<ChatWire>, { body }: ChatRequest): Reply<ChatWire> {
  const choices = reply.choices.map((choice, position) => ({
    ...choice,
    calls: withThoughtSignature(choice.calls, reply.wire.choices[position]?.message ?? {}, body, reply.model),
  }));
  return { ...reply, choices };
}

/** A prefill is left out, because the grammar describes a whole answer and not the rest of one. */
export const withStructuredOutput = (body: Json, output: StructuredOutput): Json =>
  body.with({
    ...sharedEdits(body, output),
    ...NO_PREFILL,
    ...(prefillIn(body.get('messages')) && { messages: withoutLast(body.get('messages')) }),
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

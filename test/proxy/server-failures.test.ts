import { describe, expect, test } from 'vitest';
import { BAD, errorIn, GOOD, LIST, type ProtocolName, WAYS } from '../support/clients.ts';
import { json, sse } from '../support/upstream.ts';
import { play, replacing } from '../support/wire/bend.ts';
import { chunk, completion } from '../support/wire/chat.ts';
import { data } from '../support/wire/dialect.ts';

const failure = (message: string, status = 500, more = {}) => json({ error: { message, ...more } }, status);
const chunks = (...values: unknown[]) => sse(values.map(data));
const BEGUN = chunk({ role: 'assistant', reasoning_content: 'Hm.' });

test.each([
  ['a bare EOF', failure('EOF')],
  ['an unknown name', failure("tool 'book' not found")],
  ['bad JSON', failure("invalid character 'x' after object key")],
  ['bad XML', failure('failed to parse XML: expected element type <function>')],
  ['words behind a gateway', failure('litellm.APIError: OllamaException - {"error":"error parsing tool call: raw="}')],
  ["SGLang's type", failure('No.', 500, { type: 'incomplete_tool_call' })],
  ["llama.cpp's event", chunks(BEGUN, { error: { message: 'Invalid diff: fewer calls' } })],
  ["Groq's chunk", chunks(BEGUN, { ...chunk({}, 'stop'), x_groq: { error: 'tool_use_failed' } })],
  ["Ollama's empty chunk", chunks(BEGUN, { ...chunk({ content: '' }), model: '' })],
  ["Ollama's empty chunk and [DONE]", chunks(BEGUN, { ...chunk({ content: '' }), model: '' }, '[DONE]')],
])('a parser that fails with %s is asked again', async (_name, reply) => {
  expect(await play([reply, { calls: [GOOD] }], { stream: true })).toMatchObject({ calls: [GOOD], attempts: 2 });
});

test.each(['responses', 'messages'] as const)(
  '%s: a stream that stops before any call is asked again',
  async (protocol) => {
    const stopping = replacing({ reasoning: 'Hm.' }, /event: (message_delta|response.completed).*/s, '');
    expect(await play([stopping, { calls: [GOOD] }], { protocol, stream: true })).toMatchObject({ calls: [GOOD] });
  },
);

test.each([
  [400, 'Bad value: "what is an XML syntax error?"'],
  [500, 'The template failed at: what is an XML syntax error?'],
  [400, "invalid character 'x' looking for beginning of value"],
  [500, 'read tcp: unexpected EOF'],
])('the error %i %s is relayed, and is no fault', async (status, message) => {
  const more = { messages: [{ role: 'user', content: 'Tell me, what is an XML syntax error?' }] };
  const played = await play([failure(message, status)], { more });
  expect(played).toMatchObject({ status, attempts: 1 });
  expect(JSON.stringify(played.log)).not.toContain('XML');
});

test("any other of Groq's errors in a stream reaches the client", async () => {
  const played = await play([chunks(BEGUN, { ...chunk({}, 'stop'), x_groq: { error: 'over_capacity' } })], {
    stream: true,
  });
  expect(errorIn(played).message).toBe('over_capacity');
});

const ENDINGS: Record<ProtocolName, RegExp> = {
  chat: /(?<="finish_reason": ?")\w+/g,
  messages: /(?<="stop_reason": ?")\w+/g,
  responses: /max_output_tokens(?="\s*\})/g,
};

describe.each(WAYS)('$protocol (stream: $stream)', (way) => {
  const ending = (reason: string, said: object) => replacing({ ...said, cut: true }, ENDINGS[way.protocol], reason);

  test('a call that was interrupted is not delivered, and no token limit is blamed', async () => {
    const error = errorIn(await play([ending('repetition', { calls: [GOOD] })], way));
    expect(error).toMatchObject({ code: 'truncated_call', message: expect.stringContaining('(repetition)') });
  });

  test.each([[[]], [[GOOD]], [[BAD]]])('a safety stop reaches the client without its calls', async (calls) => {
    const reason = way.protocol === 'messages' ? 'refusal' : 'content_filter';
    const more = { tool_choice: way.protocol === 'messages' ? { type: 'any' } : 'required' };
    const played = await play([ending(reason, { calls })], { ...way, more });
    expect(played).toMatchObject({ status: 200, calls: [], attempts: 1, received: expect.stringContaining(reason) });
  });

  test('a whole call above the token limit is delivered', async () => {
    const more = { [way.protocol === 'responses' ? 'max_output_tokens' : 'max_tokens']: 8 };
    expect(await play([{ calls: [GOOD] }], { ...way, more })).toMatchObject({ calls: [GOOD], attempts: 1 });
  });
});

test('schema_enforcement_failed stops the call, and is no token limit', async () => {
  const reply = replacing({ calls: [GOOD] }, ENDINGS.messages, 'schema_enforcement_failed');
  expect(errorIn(await play([reply], { protocol: 'messages' })).message).toMatch(/do not match the schema/);
});

test.each<[ProtocolName, RegExp, string]>([
  ['chat', /data: [^\n]*"arguments":"\{.*/s, data('[DONE]')],
  ['messages', /event: content_block_delta.*/s, `event: message_stop\n${data({ type: 'message_stop' })}`],
  [
    'responses',
    /event: response.function_call_arguments.delta.*/s,
    data({ type: 'response.completed', response: { output: [] } }),
  ],
])("%s: a stream that stops after a call's name gives no call", async (protocol, rest, end) => {
  const played = await play([replacing({ calls: [LIST] }, rest, end)], { protocol, stream: true });
  expect(errorIn(played).code).toBe('truncated_call');
});

const chatAnswer = (fields: object) => json(completion({ role: 'assistant', content: null, ...fields }, 'stop'));
const chatDelta = (delta: object) => chunks(chunk({ role: 'assistant', ...delta }), chunk({}, 'stop'), '[DONE]');
const message = (content: object[], reason: string) => json({ type: 'message', content, stop_reason: reason });
const output = (item: object) => json({ status: 'completed', output: [item] });

test.each<[string, ProtocolName, boolean, ReturnType<typeof json>]>([
  ['audio', 'chat', false, chatAnswer({ audio: { id: 'a', data: 'AAAA' } })],
  ['audio', 'chat', true, chatDelta({ audio: { id: 'a', data: 'AAAA' } })],
  ['an image', 'chat', false, chatAnswer({ content: [{ type: 'image_url' }] })],
  ['an image', 'chat', true, chatDelta({ images: [{ type: 'image_url' }] })],
  ['a refusal', 'chat', true, chatDelta({ refusal: 'No.' })],
  ['a refusal', 'responses', false, output({ type: 'message', content: [{ type: 'refusal', refusal: 'No.' }] })],
  ['a compaction', 'responses', false, output({ type: 'compaction' })],
  ['a compaction', 'messages', false, message([{ type: 'compaction', content: 'So far.' }], 'end_turn')],
  ['a pause', 'messages', false, message([], 'pause_turn')],
])('%s in %s is no empty reply (stream: %s)', async (_name, protocol, stream, reply) => {
  expect(await play([reply], { protocol, stream })).toMatchObject({ status: 200, attempts: 1 });
});

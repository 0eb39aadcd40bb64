// Ollama drops the oldest messages of a prompt that is too long, and a retry must not make it drop the question.
import { describe, expect, test } from 'vitest';
import { ask, BAD, errorIn, GOOD } from '../support/clients.ts';
import { startProxy } from '../support/proxy.ts';
import { json, startUpstream } from '../support/upstream.ts';
import { completion } from '../support/wire/chat.ts';
import { chat, QUESTION, startOllama } from './support.ts';
import { ending, line } from './wire.ts';

const badAfter = (promptTokens: number) =>
  json(
    line({ tool_calls: [{ function: { ...BAD, arguments: JSON.parse(BAD.arguments) } }] }, ending({}, promptTokens)),
  );
const loadedWith = (length: number) => json({ models: [{ name: 'scripted:latest', context_length: length }] });
const EARLIER_TURN = [
  { role: 'user', content: 'Tell me of the house. '.repeat(700) },
  { role: 'assistant', content: 'It is old.' },
];

describe.each([false, true])('stream: %s', (stream) => {
  test('Ollama is told not to truncate a retry, and its refusal becomes the original fault', async () => {
    const upstream = await startOllama(
      { calls: [BAD] },
      json({ error: 'the input length exceeds the context length' }, 400),
    );
    const { error } = await chat(await startProxy({ upstream: upstream.url }), { stream });
    expect(upstream.requests.map(({ body }) => body.truncate)).toEqual([undefined, false]);
    expect(error.message).toContain('guests');
  });

  test('a retry that num_ctx has no room for is not sent', async () => {
    const upstream = await startOllama(badAfter(1000), { calls: [GOOD] });
    const { error } = await chat(await startProxy({ upstream: upstream.url }), { stream, options: { num_ctx: 1024 } });
    expect([error.message, upstream.requests.length]).toEqual([expect.stringContaining('guests'), 1]);
  });

  test('a retry may push out earlier turns, as the next turn would', async () => {
    const upstream = await startOllama(badAfter(4090), { calls: [GOOD] });
    const more = { stream, messages: [...EARLIER_TURN, QUESTION], options: { num_ctx: 4096 } };
    expect((await chat(await startProxy({ upstream: upstream.url }), more)).calls).toEqual([GOOD]);
    expect(upstream.requests[1]?.body).not.toHaveProperty('truncate');
  });
});

test('a strategy that adds nothing still runs', async () => {
  const upstream = await startOllama(badAfter(1000), { calls: [GOOD] });
  const proxy = await startProxy({ upstream: upstream.url, recovery: ['feedback', 'resample'] });
  expect((await chat(proxy, { options: { num_ctx: 1024 } })).calls).toEqual([GOOD]);
  expect(upstream.requests[1]?.text).toBe(upstream.requests[0]?.text);
});

test("a full context on the client's own request reaches the client", async () => {
  const upstream = await startOllama(json({ error: 'the input length exceeds the context length' }, 400));
  const { error } = await chat(await startProxy({ upstream: upstream.url }), { truncate: false });
  expect(error.message).toContain('context length');
});

test.each([
  ['fp_ollama', 4096, ['/v1/chat/completions', '/api/ps'], 'wrong_type'],
  ['fp_ollama', 8192, ['/v1/chat/completions', '/api/ps', '/v1/chat/completions'], undefined],
  ['fp_other', 0, ['/v1/chat/completions', '/v1/chat/completions'], undefined],
])('on Chat Completions, %s with a context of %i gets %j', async (fingerprint, length, urls, code) => {
  const message = { role: 'assistant', tool_calls: [{ id: 'a', type: 'function', function: BAD }] };
  const first = {
    system_fingerprint: fingerprint,
    ...completion(message, 'tool_calls'),
    usage: { prompt_tokens: 4080 },
  };
  const upstream = await startUpstream(json(first), ...(length ? [loadedWith(length)] : []), { calls: [GOOD] });
  const asked = await ask(await startProxy({ upstream: upstream.url }));
  expect([upstream.requests.map(({ url }) => url), errorIn(asked)?.code]).toEqual([urls, code]);
});

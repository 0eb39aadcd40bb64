import { EventEmitter, once } from 'node:events';
import { ChatOllama } from '@langchain/ollama';
import { pino } from 'pino';
import { describe, expect, onTestFinished, test } from 'vitest';
import { resolveSettings } from '../../src/config/resolve.ts';
import { startServer } from '../../src/server/server.ts';
import { BAD, GOOD, LIST, TOOLS } from '../support/clients.ts';
import { chatBody, send } from '../support/http.ts';
import { DEFAULT_RECOVERY, startProxy } from '../support/proxy.ts';
import { json } from '../support/upstream.ts';
import type { Loose } from '../support/wire/dialect.ts';
import { chat, NDJSON, ndjson, QUESTION, startOllama } from './support.ts';
import { ending, line } from './wire.ts';

const LEAK = `<tool_call>\n{"name": "book_room", "arguments": {\n"room": "attic",\n"guests": 2}}\n</tool_call>`;
const PARSER_ERROR = { error: "error parsing tool call: raw='{', err=unexpected end of JSON input" };

describe.each([false, true])('stream: %s', (stream) => {
  test('a valid reply passes byte for byte, and is logged with its tokens', async () => {
    const upstream = await startOllama({ reasoning: 'Two.', text: 'Booking it.', calls: [GOOD, LIST] });
    const proxy = await startProxy({ upstream: upstream.url });
    const { received, calls } = await chat(proxy, { stream });
    expect(upstream.requests).toMatchObject([{ url: '/api/chat', sent: received }]);
    expect(calls).toEqual([GOOD, LIST]);
    await expect
      .poll(() => proxy.log.at(-1))
      .toMatchObject({ protocol: 'ollama', stream, outcome: 'passed', inputTokens: 120, outputTokens: 12 });
  });

  test('feedback replays the attempt, and the client sees only the valid calls', async () => {
    const upstream = await startOllama(
      { reasoning: 'Hm.', text: 'Booking it.', calls: [LIST, BAD] },
      { calls: [GOOD] },
    );
    const { calls, last } = await chat(await startProxy({ upstream: upstream.url, usage: 'sum' }), { stream });
    expect(calls).toEqual([GOOD]);
    expect(last).toMatchObject({ done: true, done_reason: 'stop', prompt_eval_count: 240, eval_count: 24 });
    expect(upstream.requests[1]?.body.messages).toMatchObject([
      QUESTION,
      { thinking: 'Hm.', content: 'Booking it.', tool_calls: [{}, { function: { arguments: { guests: 'two' } } }] },
      { role: 'tool', tool_name: 'list_rooms', tool_call_id: 'call_0_0' },
      { role: 'tool', tool_name: 'book_room', content: expect.stringContaining('guests') },
    ]);
  });

  test.each([
    ['a quoted number', { calls: [{ ...GOOD, arguments: { room: 'attic', guests: '2' } }] }],
    ['a call that leaked into the text, over several lines', { text: LEAK }],
  ])('%s is repaired', async (_name, said) => {
    const upstream = await startOllama(said);
    const chatted = await chat(await startProxy({ upstream: upstream.url, repair: true }), { stream });
    expect([chatted.calls, chatted.text, upstream.requests.length]).toEqual([[GOOD], '', 1]);
  });

  test.each([
    ['a swallowed call', {}],
    ['a cut call', { calls: [GOOD], cut: true }],
    ["the parser's error", json(PARSER_ERROR, 500)],
  ])('%s is asked for again', async (_name, first) => {
    const upstream = await startOllama(first, { calls: [GOOD] });
    const { calls } = await chat(await startProxy({ upstream: upstream.url }), { stream });
    expect([calls, upstream.requests.length]).toEqual([[GOOD], 2]);
  });

  test.each([undefined, 'Booking it.'])(
    'a rejection after the text %s is an error that names the fault',
    async (text) => {
      const upstream = await startOllama({ text, calls: [BAD] });
      const { calls, error, received } = await chat(await startProxy({ upstream: upstream.url }), { stream });
      expect([calls, error.message]).toEqual([[], expect.stringContaining('guests')]);
      expect(error.status_code).toBe(stream && text ? undefined : 400);
      expect(JSON.parse(received.trim().split('\n').at(-1) ?? '')).toMatchObject({ code: 'wrong_type', attempts: 3 });
    },
  );

  test('a call is regenerated under a format, with the same messages and options', async () => {
    const written = { text: `{\n"name": "book_room",\n"arguments": {\n"room": "attic",\n"guests": 2}}` };
    const upstream = await startOllama({ calls: [{ ...GOOD, arguments: { guests: 2 } }] }, written);
    const proxy = await startProxy({ upstream: upstream.url, ...DEFAULT_RECOVERY });
    const { calls, text } = await chat(proxy, { stream, options: { num_ctx: 8192, temperature: 1 } });
    expect([calls.map((call) => JSON.parse(call.arguments)), text]).toEqual([[JSON.parse(GOOD.arguments)], '']);
    expect(upstream.requests[1]?.body).toMatchObject({
      messages: [QUESTION],
      format: expect.any(Object),
      options: { num_ctx: 8192, temperature: 0 },
    });
  });

  test('onExhausted: message ends in an answer', async () => {
    const upstream = await startOllama(json(PARSER_ERROR, 500));
    const { text, last } = await chat(await startProxy({ upstream: upstream.url, onExhausted: 'message' }), { stream });
    expect(text).toMatch(/^I could not make a valid tool call/);
    expect(last).toMatchObject({ model: 'scripted', done: true, done_reason: 'stop' });
  });

  test('the fallback server is asked on the same route', async () => {
    const [upstream, other] = [await startOllama({ calls: [BAD] }), await startOllama({ calls: [GOOD] })];
    const fallback = { upstream: other.url, model: 'larger' };
    const proxy = await startProxy({ upstream: upstream.url, recovery: ['fallback'], fallback });
    expect((await chat(proxy, { stream })).calls).toEqual([GOOD]);
    expect(other.requests).toMatchObject([{ url: '/api/chat', body: { model: 'larger', messages: [QUESTION] } }]);
  });

  test('a request that only loads the model is not taken for an empty reply', async () => {
    const upstream = await startOllama(json(line({}, { done: true, done_reason: 'load' })));
    const { last } = await chat(await startProxy({ upstream: upstream.url }), { stream, messages: [] });
    expect([last.done_reason, upstream.requests.length]).toEqual(['load', 1]);
  });

  test("the upstream's own error passes as it is", async () => {
    const upstream = await startOllama(json({ error: "model 'scripted' not found" }, 404));
    const { error } = await chat(await startProxy({ upstream: upstream.url }), { stream });
    expect(error).toMatchObject({ status_code: 404, message: "model 'scripted' not found" });
  });
});

test('a request that does not mention stream is streamed', async () => {
  const upstream = await startOllama({ calls: [BAD] }, { calls: [GOOD] });
  const { headers, text } = await send(await startProxy({ upstream: upstream.url }), { path: '/api/chat' });
  expect([headers['content-type'], text.trim().split('\n').length]).toEqual([NDJSON['content-type'], 2]);
});

const called = (args: unknown, more = {}) => ({
  tool_calls: [{ function: { name: GOOD.name, arguments: args } }],
  ...more,
});
const ARGUMENTS = JSON.parse(GOOD.arguments);

test.each([
  ['a call with no id, on the last line', [line(called(ARGUMENTS, { content: 'Yes.' }), ending())], true],
  ['no newline at the end', [line(called(ARGUMENTS)), line({}, ending()).trim()], true],
  ['arguments as text', [line(called(GOOD.arguments)), line({}, ending())], false],
  ['a call after the last line', [line({}, ending()), line(called(ARGUMENTS))], false],
])('a stream with %s gives the call', async (_name, lines, isUntouched) => {
  const upstream = await startOllama(ndjson(...lines));
  const { calls, received } = await chat(await startProxy({ upstream: upstream.url }), { stream: true });
  expect([calls, received === lines.join('')]).toEqual([[GOOD], isUntouched]);
});

test.each([
  ['stops before its last line', [], 'broke off'],
  ['ends in an error', ['{"error":"the runner crashed"}\n'], 'the runner crashed'],
  ['has a line that is not JSON', ['{"message":\n', line({}, ending())], 'cannot be read'],
])('a stream that %s gives an error and no call', async (_name, rest, message) => {
  const upstream = await startOllama(ndjson(line({ content: 'Yes.' }), line(called(ARGUMENTS)), ...rest));
  const { calls, error } = await chat(await startProxy({ upstream: upstream.url }), { stream: true });
  expect([calls, error.message]).toEqual([[], expect.stringContaining(message)]);
});

test('a rewritten line keeps large numbers, and has nothing that Python takes for a line break', async () => {
  const call = '{"function":{"name":"book_room","arguments":{"room":"ATTIC","guests":12345678901234567890}}}';
  const lines = [line({ content: 'a\u2028b\u0085', tool_calls: ['CALL'] }).replace('"CALL"', call), line({}, ending())];
  const upstream = await startOllama(ndjson(...lines));
  const { received, text } = await chat(await startProxy({ upstream: upstream.url, repair: true }), { stream: true });
  expect([text, received]).toEqual([
    'a\u2028b\u0085',
    expect.stringContaining('"attic","guests":12345678901234567890'),
  ]);
  expect(received).not.toMatch(/[\u2028\u0085]/);
});

test('text is live, and a client that waits for a call gets lines that add nothing', async () => {
  const client = new EventEmitter();
  const upstream = await startOllama(async (response) => {
    response.writeHead(200, NDJSON).write(line({ content: 'Booking it.' }));
    await once(client, 'alive');
    response.end(line(called(ARGUMENTS), ending()));
  });
  const settings = await resolveSettings({ port: 0, store: false, drainMs: 0, upstream: upstream.url });
  const proxy = await startServer({ settings, logger: pino({ enabled: false }), keepAliveMs: 20 });
  onTestFinished(proxy.close);
  const onBytes = (sofar: string) =>
    /Booking it.*\n.*"content":""\},"done":false\}\n/.test(sofar) && client.emit('alive');
  expect(await chat(proxy, { stream: true }, onBytes)).toMatchObject({ text: 'Booking it.', calls: [GOOD] });
});

test('rules take tools out of the request and add to its system prompt', async () => {
  const upstream = await startOllama({ text: 'Hello.' });
  const skills = [{ name: 'rooms', keywords: ['attic'], instructions: 'Mind the stairs.' }];
  await chat(await startProxy({ upstream: upstream.url, policy: { deny: ['book_room'] }, skills }), {});
  expect(upstream.requests[0]?.body).toMatchObject({
    tools: [{ function: { name: 'list_rooms' } }],
    messages: [{ role: 'system', content: expect.stringContaining('Mind the stairs.') }, QUESTION],
  });
});

test.each([
  ['their order', [{ content: 'no' }, { content: '{"free":true}' }]],
  [
    'tool_name',
    [
      { tool_name: 'list_rooms', content: '{"free":true}' },
      { tool_name: 'other', content: 'no' },
    ],
  ],
  [
    'tool_call_id',
    [
      { tool_call_id: 'b', content: '{"free":true}' },
      { tool_call_id: 'a', content: 'no' },
    ],
  ],
])('a gate finds the results of calls by %s', async (_name, results) => {
  const upstream = await startOllama({ calls: [GOOD] });
  const passes = { type: 'object', required: ['free'], properties: { free: { const: true } } };
  const gates = [{ require: ['list_rooms'], beforeTools: ['book_room'], passes }];
  const proxy = await startProxy({ upstream: upstream.url, gates, retries: 0 });
  const calls = Object.entries({ a: 'other', b: 'list_rooms' }).map(([id, name]) => ({
    id,
    function: { name, arguments: {} },
  }));
  const after = (given: object[]) => ({
    messages: [
      QUESTION,
      { role: 'assistant', tool_calls: calls },
      ...given.map((result) => ({ role: 'tool', ...result })),
    ],
  });
  expect((await chat(proxy, after(results))).calls).toEqual([GOOD]);
  const swapped = results.map((result, index) => ({ ...result, content: results[1 - index]?.content }));
  expect((await chat(proxy, after(swapped))).error.status_code).toBe(400);
});

test("LangChain's ChatOllama sees only the retry's call", async () => {
  const upstream = await startOllama({ text: 'Booking it.', calls: [BAD] }, { calls: [GOOD] });
  const { url } = await startProxy({ upstream: upstream.url });
  const tools: Loose[] = TOOLS.map((tool) => ({ type: 'function', function: tool }));
  const reply = await new ChatOllama({ baseUrl: url, model: 'scripted' }).bindTools(tools).invoke(QUESTION.content);
  expect(reply).toMatchObject({ content: 'Booking it.', tool_calls: [{ name: GOOD.name, args: ARGUMENTS }] });
});

test.each(['/API//chat/', '/api/%63hat', '/v1/api/chat', '/api/chat.json', '/api/api/chat;x'])(
  '%s is checked',
  async (path) => {
    const upstream = await startOllama({ calls: [BAD] });
    const { body } = await send(await startProxy({ upstream: upstream.url, retries: 0 }), { path, body: chatBody() });
    expect([body.code, upstream.requests[0]?.url]).toEqual(['wrong_type', '/api/chat']);
  },
);

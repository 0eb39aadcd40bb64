// The routes that are not checked: Ollama's others, those that could hide calls, and those of several upstreams.
import { Ollama } from 'ollama';
import { describe, expect, test } from 'vitest';
import { chatBody, send } from '../support/http.ts';
import { startProxy } from '../support/proxy.ts';
import { json } from '../support/upstream.ts';
import { startOllama } from './support.ts';

const MIB = 2 ** 20;
const KEY = 'key-for-the-web';
const eventsNamed = (name: string, { log }: { log: { event: string; msg: string }[] }) =>
  log.filter(({ event }) => event === name).map(({ msg }) => msg);

test.each([
  ['GET', '/', '/ollama/'],
  ['HEAD', '/', '/ollama/'],
  ['GET', '/health', '/ollama/health'],
  ['GET', '/props?model=a', '/ollama/props?model=a'],
  ['GET', '/models', '/ollama/v1/models'],
  ['GET', '/api/version', '/ollama/api/version'],
  ['POST', '/api/pull', '/ollama/api/pull'],
  ['POST', '/api/chat', '/ollama/api/chat'],
])('%s %s goes to %s of an upstream behind a path', async (method, path, url) => {
  const upstream = await startOllama({ text: 'Hello.' });
  const proxy = await startProxy({ upstream: upstream.url.replace('/v1', '/ollama/v1') });
  const { status } = await send(proxy, { method, path, body: method === 'POST' ? '{"model":"a"}' : '' });
  expect([status, upstream.requests]).toMatchObject([200, [{ method, url }]]);
});

describe.each([
  ['client keys', (url: string) => ({ upstream: url, clientKeys: [KEY] })],
  ["the upstream's key", (url: string) => ({ upstream: { url, apiKey: 'sk-operator' } })],
  ['a listener beyond loopback', (url: string) => ({ upstream: url, host: '0.0.0.0' })],
])('with %s', (_name, settingsFor) => {
  test('models can be used and not changed', async () => {
    const upstream = await startOllama(json({}));
    const proxy = await startProxy(settingsFor(upstream.url));
    const headers = { authorization: `Bearer ${KEY}` };
    const client = new Ollama({ host: proxy.url, headers });
    await expect(client.delete({ model: 'a' })).rejects.toThrow("may change the server's models");
    for (const path of ['/api/pull', '/api/%70ush/', '/api/CREATE', '/api/copy', '/api/blobs/sha256:0', '/v1/api/pull'])
      expect((await send(proxy, { path, headers, body: '{}' })).status, path).toBe(403);
    expect(upstream.requests).toEqual([]);
    await Promise.all([client.list(), client.show({ model: 'a' }), client.embed({ model: 'a', input: 'Hello.' })]);
    expect(upstream.requests).toHaveLength(3);
  });
});

test('a 404 is logged without its query, and a flood of them is not', async () => {
  const proxy = await startProxy({ upstream: (await startOllama(json({}, 404))).url });
  for (const path of ['/v1/odd?key=secret', '/v1/odd', ...Array.from({ length: 30 }, (_, index) => `/odd${index}`)])
    expect((await send(proxy, { method: 'GET', path })).status).toBe(404);
  const lines = eventsNamed('route_not_found', proxy);
  expect(lines).toHaveLength(10);
  expect(lines.slice(0, 2)).toEqual([
    'The upstream answered 404 to GET /v1/odd.',
    'callsieve has no route for GET /odd0. Not logged since the last such line: 1 request.',
  ]);
});

const GEMINI = '/v1/models/gemini:generateContent';
const WITH_TOOLS = JSON.stringify({
  contents: 'x'.repeat(200_000),
  tools: [{ functionDeclarations: [{ name: 'a' }] }],
});

test.each([
  [GEMINI, WITH_TOOLS],
  ['/v1/models/gemini%3AstreamGenerateContent?alt=sse', `\uFEFF\n ${WITH_TOOLS}`],
  [GEMINI, '{"tools":[{"functionDeclarations":[]},]}'],
  ['/v1/model/a/converse', '{"toolConfig":{"tools":[{}]}}'],
  ['/api/v1/chat', chatBody()],
])('tools on %s are refused', async (path, body) => {
  const upstream = await startOllama();
  const { status, text } = await send(await startProxy({ upstream: upstream.url }), { path, body });
  expect([status, text, upstream.requests]).toEqual([400, expect.stringContaining('/v1/chat/completions'), []]);
});

test.each([
  [GEMINI, '{ "contents": "What are tools?", "tools": [] }', {}, 0],
  ['/v1/odd', '{"a":1}\n{"a":2}\n', {}, 0],
  ['/v1/odd', 'x'.repeat(MIB), {}, 0],
  ['/v1/messages/count_tokens', WITH_TOOLS, {}, 0],
  ['/v1/models/gemini:countTokens', WITH_TOOLS, {}, 0],
  ['/v1/responses/compact', WITH_TOOLS, {}, 0],
  ['/v1/assistants', WITH_TOOLS, {}, 1],
  ['/v1/messages/batches', '{"requests":[]}', {}, 1],
  [GEMINI, WITH_TOOLS, { mode: 'observe' as const }, 1],
])('%s is relayed untouched (%#)', async (path, body, settings, notices) => {
  const upstream = await startOllama(json({}));
  const proxy = await startProxy({ upstream: upstream.url, ...settings });
  expect((await send(proxy, { path, body })).status).toBe(200);
  expect([upstream.requests[0]?.text === body, eventsNamed('route_not_checked', proxy).length]).toEqual([
    true,
    notices,
  ]);
});

describe('with several upstreams', () => {
  const listing = (...names: string[]) =>
    json({ object: 'list', data: names.map((id) => ({ id })), models: names.map((name) => ({ name })) });

  async function start(more = {}) {
    const main = await startOllama(listing('large', 'small-but-elsewhere'));
    const local = await startOllama(listing('small-1', 'not-routed-here'));
    const profiles = { local: { models: ['small*'], upstream: { url: local.url } }, strict: { models: ['large'] } };
    return { main, local, proxy: await startProxy({ upstream: main.url, profiles, ...more }) };
  }
  const form = (size: number) =>
    `--b\r\nContent-Disposition: form-data; name="model"\r\n\r\nsmall-1\r\n--b\r\n\r\n${'x'.repeat(size)}\r\n--b--\r\n`;

  test.each([
    ['POST', '/v1/messages/count_tokens', JSON.stringify({ messages: 'x'.repeat(2 * MIB), model: 'small-1' })],
    ['POST', '/v1/embeddings', '{ "model": "small-1" }'],
    ['POST', '/api/show', '{"name":"small-1"}'],
    ['POST', '/v1/audio/transcriptions', form(10)],
    ['POST', '/v1/audio/translations', form(5 * MIB)],
    ['GET', '/v1/models/small-1', ''],
    ['GET', '/props?model=small-1', ''],
  ])('%s %s goes by its model, untouched', async (method, path, body) => {
    const { main, local, proxy } = await start({ maxInFlightMegabytes: 4 });
    const headers = { 'content-type': body.startsWith('--') ? 'multipart/form-data; boundary=b' : 'application/json' };
    for (let round = 0; round < 3; round++)
      expect((await send(proxy, { method, path, body, headers })).status).toBe(200);
    expect([main.requests, local.requests.map(({ text }) => text === body)]).toEqual([[], [true, true, true]]);
  });

  test("the lists hold the models that can be reached, and only one upstream gets the client's key", async () => {
    const { main, local, proxy } = await start();
    const { body } = await send(proxy, {
      method: 'GET',
      path: '/v1/models',
      headers: { authorization: 'Bearer mine' },
    });
    expect(body).toMatchObject({ object: 'list', data: [{ id: 'large' }, { id: 'small-1' }] });
    expect([main, local].map(({ requests }) => requests[0]?.headers.authorization)).toEqual(['Bearer mine', undefined]);
    expect((await new Ollama({ host: proxy.url }).list()).models).toEqual([{ name: 'large' }, { name: 'small-1' }]);
  });

  test('an upstream that fails is left out, unless all do', async () => {
    const { main, local, proxy } = await start();
    const list = () => send(proxy, { method: 'GET', path: '/api/tags' });
    main.script(json({ error: 'No such page.' }, 404));
    expect((await list()).body).toEqual({ models: [{ name: 'small-1' }] });
    local.script((response) => response.destroy());
    expect(await list()).toMatchObject({ status: 404, body: { error: 'No such page.' } });
  });

  test("a key that is bound to a profile gets only that profile's list", async () => {
    const { main, proxy } = await start({ clientKeys: [{ key: KEY, profile: 'local' }] });
    const { body } = await send(proxy, { method: 'GET', path: '/v1/models', headers: { 'x-api-key': KEY } });
    expect([body.data, main.requests]).toEqual([[{ id: 'small-1' }, { id: 'not-routed-here' }], []]);
  });

  test('readiness asks each server once', async () => {
    const { main, local, proxy } = await start();
    local.script(json({}, 503));
    await expect
      .poll(async () => (await send(proxy, { method: 'GET', path: '/readyz' })).body)
      .toEqual({
        status: 'ready',
        upstream: { reachable: true, status: 200 },
        otherUpstreams: { 'profiles.local.upstream': { reachable: true, status: 503 } },
      });
    expect([main.requests.length, local.requests.length]).toEqual([1, 1]);
  });
});

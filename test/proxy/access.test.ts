import { expect, test } from 'vitest';
import { ask, PROTOCOLS } from '../support/clients.ts';
import { send } from '../support/http.ts';
import { startProxy } from '../support/proxy.ts';
import { startUpstream } from '../support/upstream.ts';

const HELLO = { text: 'Hello.' };

test.each([
  [{ authorization: 'Bearer sk-client' }, { authorization: 'Bearer sk-operator' }],
  [{ 'x-api-key': 'sk-client' }, { 'x-api-key': 'sk-operator' }],
  [{ 'api-key': 'sk-client' }, { 'api-key': 'sk-operator' }],
  [{ 'anthropic-version': '2023-06-01' }, { 'x-api-key': 'sk-operator' }],
  [{}, { authorization: 'Bearer sk-operator' }],
])("the operator's key replaces the client's: %j becomes %j", async (headers, forwarded) => {
  const upstream = await startUpstream(HELLO);
  await send(await startProxy({ upstream: { url: upstream.url, apiKey: 'sk-operator' } }), { headers });
  expect(upstream.requests).toMatchObject([{ headers: forwarded }]);
  expect(JSON.stringify(upstream.requests)).not.toContain('sk-client');
});

test.each(PROTOCOLS)('on %s only a client key gets in, and it never goes upstream', async (protocol) => {
  const upstream = await startUpstream(HELLO);
  const proxy = await startProxy({ upstream: upstream.url, clientKeys: ['key-for-the-web'] });
  expect(await ask(proxy, { protocol })).toMatchObject({ status: 401 });
  expect(await send(proxy, { method: 'GET', path: '/v1/models' })).toMatchObject({ status: 401 });
  expect(await ask(proxy, { protocol, apiKey: 'key-for-the-web' })).toMatchObject(HELLO);
  expect(upstream.requests).toHaveLength(1);
  expect(JSON.stringify(upstream.requests)).not.toContain('key-for-the-web');
});

test("a profile's own upstream does not get the key of the other", async () => {
  const [main, local] = [await startUpstream(HELLO), await startUpstream(HELLO)];
  const proxy = await startProxy({
    upstream: { url: main.url, apiKey: 'sk-operator' },
    profiles: { local: { models: ['small*'], upstream: { url: local.url } } },
  });
  await ask(proxy, { more: { model: 'small-1' } });
  expect([main.requests.length, local.requests.length]).toEqual([0, 1]);
  expect(JSON.stringify(local.requests)).not.toContain('sk-operator');
});

test.each([
  [{ origin: 'https://pages.example' }, 403],
  [{ origin: 'http://localhost:3000' }, 403],
  [{ origin: 'null' }, 403],
  [{ 'sec-fetch-site': 'cross-site' }, 403],
  [{ host: 'rebound.example' }, 403],
  [{ host: 'rebound.example', origin: 'http://rebound.example' }, 403],
  [{ host: 'localhost:1' }, 200],
  [{ origin: 'https://app.example' }, 200],
  [{ host: 'llm.corp.example:8787' }, 200],
])('while it holds a key, %j gets %i', async (headers, status) => {
  const upstream = await startUpstream(HELLO);
  const proxy = await startProxy({
    upstream: { url: upstream.url, apiKey: 'sk-operator' },
    allowedOrigins: ['https://app.example'],
    allowedHosts: ['*.corp.example'],
  });
  expect((await send(proxy, { headers })).status).toBe(status);
  expect((await send(proxy, { method: 'GET', path: '/v1/models', headers })).status).toBe(status);
  expect(upstream.requests).toHaveLength(status === 200 ? 2 : 0);
});

test.each([
  ['rebound.example', 403],
  ['localhost.rebound.example', 403],
  ['127.0.0.1.rebound.example', 403],
  ['host.docker.internal:8787', 200],
  ['app.localhost', 200],
  ['192.0.2.7:8787', 200],
  ['[::1]:8787', 200],
  ['llm.corp.example', 200],
])('on loopback with no key, the host %s gets %i', async (host, status) => {
  const upstream = await startUpstream(HELLO);
  const proxy = await startProxy({ upstream: upstream.url, allowedHosts: ['*.corp.example'] });
  for (const path of ['/v1/chat/completions', '/api/pull'])
    expect((await send(proxy, { path, headers: { host }, body: '{}' })).status).toBe(status);
  expect((await send(proxy, { method: 'GET', path: '/metrics', headers: { host } })).status).toBe(status);
  expect(upstream.requests).toHaveLength(status === 200 ? 2 : 0);
});

test('beyond loopback with no key, any host name works', async () => {
  const proxy = await startProxy({ upstream: (await startUpstream(HELLO)).url, host: '0.0.0.0' });
  expect(await send(proxy, { headers: { host: 'callsieve:8787' } })).toMatchObject({ status: 200 });
});

test('a client key works under any host name', async () => {
  const upstream = await startUpstream(HELLO);
  const proxy = await startProxy({
    upstream: { url: upstream.url, apiKey: 'sk-operator' },
    clientKeys: ['key-for-the-web'],
  });
  expect(
    await send(proxy, { headers: { host: 'callsieve:8787', authorization: 'Bearer key-for-the-web' } }),
  ).toMatchObject({ status: 200 });
});

test("an allowed origin's preflight needs no key", async () => {
  const upstream = await startUpstream();
  const proxy = await startProxy({
    upstream: upstream.url,
    clientKeys: ['key-for-the-web'],
    allowedOrigins: ['https://app.example'],
  });
  const answer = await send(proxy, {
    method: 'OPTIONS',
    headers: { origin: 'https://app.example', 'access-control-request-headers': 'authorization' },
  });
  expect(answer).toMatchObject({
    status: 204,
    headers: { 'access-control-allow-origin': 'https://app.example', 'access-control-allow-headers': 'authorization' },
  });
});

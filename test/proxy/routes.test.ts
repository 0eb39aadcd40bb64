import { brotliCompressSync, deflateSync, gzipSync } from 'node:zlib';
import { describe, expect, test, vi } from 'vitest';
import { ask, BAD, errorIn, GOOD, PROTOCOLS, WAYS } from '../support/clients.ts';
import { chatBody, open, send } from '../support/http.ts';
import { startProxy } from '../support/proxy.ts';
import { json, SSE, startUpstream } from '../support/upstream.ts';

test('end-to-end headers and the query pass both ways, and hop-by-hop ones do not', async () => {
  const upstream = await startUpstream((response, render) =>
    response.writeHead(200, { 'x-ratelimit-left': '7', 'alt-svc': 'h3=":443"' }).end(render({ calls: [GOOD] })[0]),
  );
  const proxy = await startProxy({ upstream: `${upstream.url}?api-version=2` });
  const { headers } = await send(proxy, {
    path: '/v1/chat/completions?a=%20&api-version=1',
    headers: { authorization: 'Bearer mine', connection: 'x-hop', 'x-hop': '1' },
  });
  expect(upstream.requests).toMatchObject([
    { url: '/v1/chat/completions?api-version=2&a=%20', headers: { authorization: 'Bearer mine' } },
  ]);
  expect(upstream.requests[0]?.headers).not.toHaveProperty('x-hop');
  expect([headers['x-ratelimit-left'], headers['alt-svc']]).toEqual(['7', undefined]);
});

test.each([
  ['/chat/completions', '/v1/chat/completions'],
  ['//v1//chat/completions/', '/v1/chat/completions'],
  ['/v1/CHAT/%63ompletions', '/v1/chat/completions'],
  ['/v1/chat%252Fcompletions;x', '/v1/chat/completions'],
  ['/v1/chat\\completions.json', '/v1/chat/completions'],
  ['/v1/v1/messages', '/v1/messages'],
  ['/openai/responses?api-version=1', '/v1/responses?api-version=1'],
  ['/openai/deployments/big.one/chat/completions', '/v1/deployments/big.one/chat/completions'],
])('%s is checked, as %s', async (path, forwarded) => {
  const upstream = await startUpstream({ calls: [BAD] });
  const { body } = await send(await startProxy({ upstream: upstream.url, retries: 0 }), { path });
  expect([body.error.type, upstream.requests[0]?.url]).toEqual(['invalid_tool_call', forwarded]);
});

test.each([
  ['POST', '/v1/../admin', 400],
  ['GET', '/v1/files/%2e%2e/%2E%2E/admin', 400],
  ['GET', '/v1/..%5cadmin', 400],
  ['GET', '/v1/..;/admin', 400],
  ['PUT', '/v1/chat/completions', 405],
  ['PUT', '/api/chat', 405],
  ['POST', '/api/x/../chat', 400],
  ['POST', '/api/v0/chat/completions', 404],
  ['POST', '/props', 404],
  ['GET', '/admin', 404],
])('%s %s is refused with %i', async (method, path, status) => {
  const upstream = await startUpstream();
  const proxy = await startProxy({ upstream: upstream.url });
  const answer = await send(proxy, { method, path });
  expect([answer.status, upstream.requests]).toEqual([status, []]);
  if (status === 404) expect(answer.body.error.message).toContain(`${proxy.url}/v1`);
});

test('a WebSocket is refused', async () => {
  const upstream = await startUpstream();
  const { status } = await send(await startProxy({ upstream: upstream.url }), {
    method: 'GET',
    path: '/v1/responses',
    headers: { connection: 'upgrade', upgrade: 'websocket' },
  });
  expect([status, upstream.requests]).toEqual([426, []]);
});

test.each([
  ['GET', '/v1/models/org%2Fname?x=1', ''],
  ['POST', '/v1/audio/transcriptions', '--not json'],
  ['POST', '/v1/threads/thread_1/messages', '{}'],
  ['POST', '/v1/messages/count_tokens', '{}'],
  ['DELETE', '/v1/responses/resp_1', ''],
])('%s %s is relayed untouched', async (method, path, body) => {
  const upstream = await startUpstream(json('as it is', 201, { 'content-encoding': 'odd' }));
  const answer = await send(await startProxy({ upstream: upstream.url }), {
    method,
    path,
    body,
    headers: { 'content-type': 'multipart/form-data; boundary=x' },
  });
  expect(upstream.requests).toMatchObject([{ method, url: path, text: body }]);
  expect(answer).toMatchObject({ status: 201, text: 'as it is', headers: { 'content-encoding': 'odd' } });
});

test.each(['', '[]', '{"model": }', '{} {}'])('the body %j gets a 400', async (body) => {
  const upstream = await startUpstream();
  expect(await send(await startProxy({ upstream: upstream.url }), { body })).toMatchObject({
    status: 400,
    body: { error: { code: 'invalid_request' } },
  });
  expect(upstream.requests).toEqual([]);
});

test('a large body, with or without a length, is forwarded whole and never mixed with another', async () => {
  const upstream = await startUpstream({ text: 'Hello.' });
  const proxy = await startProxy({ upstream: upstream.url });
  const bodies = [300_000, 270_000, 400_000, 280_000].map((length, index) =>
    chatBody({ user: `${index}`.repeat(length) }),
  );
  for (const headers of [{}, {}, { 'transfer-encoding': 'chunked' }]) {
    upstream.script({ text: 'Hello.' });
    await Promise.all(bodies.map((body) => send(proxy, { body, headers })));
    expect(upstream.requests.map(({ text }) => bodies.indexOf(text)).sort()).toEqual([0, 1, 2, 3]);
  }
});

describe.each(WAYS)('$protocol, stream: $stream', (way) => {
  test('an upstream error keeps its status, body and retry-after', async () => {
    const upstream = await startUpstream(json('{"error":  "busy"}', 429, { 'retry-after': '9' }));
    const { status, received, headers } = await ask(await startProxy({ upstream: upstream.url }), way);
    expect([status, received, headers.get('retry-after')]).toEqual([429, '{"error":  "busy"}', '9']);
  });

  test.each([
    ['a page', json('<html>Sign in</html>'), 502],
    ['an error with status 200', json({ error: { message: 'Overloaded.' } }), 502],
    ['a redirect', json('', 307, { location: 'http://127.0.0.1:9/v1' }), 502],
    ['silence', () => {}, 504],
  ])('%s gets an error in the protocol’s shape', async (_name, reply, status) => {
    const upstream = await startUpstream(reply);
    const asked = await ask(
      await startProxy({ upstream: { url: upstream.url, timeoutMs: status === 504 ? 50 : 60_000 } }),
      way,
    );
    expect([asked.error.status, typeof errorIn(asked).message, upstream.requests.length]).toEqual([
      status,
      'string',
      1,
    ]);
  });
});

describe.each([false, true])('stream: %s', (stream) => {
  test.each([
    ['gzip', gzipSync],
    ['deflate', deflateSync],
    ['br', brotliCompressSync],
  ])('a reply in %s is decoded and checked', async (encoding, compress) => {
    const [bad, good] = [BAD, GOOD].map(
      (call): Parameters<typeof startUpstream>[0] =>
        (response, render) =>
          response
            .writeHead(200, { 'content-type': 'application/json', 'content-encoding': encoding })
            .end(compress(render({ calls: [call] }).join(''))),
    );
    const upstream = await startUpstream(bad ?? {}, good ?? {});
    expect(await ask(await startProxy({ upstream: upstream.url }), { stream })).toMatchObject({ calls: [GOOD] });
  });
});

test.each(PROTOCOLS)('a client that leaves a %s stream cancels the upstream request', async (protocol) => {
  const upstream = await startUpstream((response, render) =>
    response.writeHead(200, SSE).write(render({ text: 'Looking at it now.' }).slice(0, 5).join('')),
  );
  const proxy = await startProxy({ upstream: upstream.url });
  const response = await open(proxy, {
    path: protocol === 'chat' ? '/v1/chat/completions' : `/v1/${protocol}`,
    body: chatBody({ stream: true }),
  });
  response.destroy();
  await vi.waitUntil(() => upstream.requests[0]?.closed, 10_000);
  await expect.poll(() => proxy.log.at(-1)).toMatchObject({ outcome: 'failed', error: 'client_left' });
});

test('readiness tells of the upstream without depending on it', async () => {
  const upstream = await startUpstream(json({}, 503));
  const proxy = await startProxy({ upstream: upstream.url });
  const get = (path: string) => send(proxy, { method: 'GET', path });
  expect(await get('/healthz')).toMatchObject({ status: 200 });
  await expect
    .poll(() => get('/readyz'))
    .toMatchObject({ status: 200, body: { upstream: { reachable: true, status: 503 } } });
  await get('/readyz');
  expect(upstream.requests).toMatchObject([{ url: '/v1/models' }]);
});

test('a body with a byte order mark is read as one without', async () => {
  const upstream = await startUpstream({ calls: [GOOD] });
  const { status } = await send(await startProxy({ upstream: upstream.url }), { body: `\uFEFF${chatBody()}\r\n` });
  expect([status, upstream.requests[0]?.text]).toEqual([200, `${chatBody()}\r\n`]);
});

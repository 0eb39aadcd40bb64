import { once } from 'node:events';
import { createServer as createHttpServer } from 'node:http';
import { createServer, type Socket } from 'node:net';
import { networkInterfaces } from 'node:os';
import { describe, expect, test } from 'vitest';
import { ask, BAD, errorIn, GOOD, WAYS } from '../support/clients.ts';
import { send } from '../support/http.ts';
import { spawnProxy, startProxy } from '../support/proxy.ts';
import { json, startUpstream } from '../support/upstream.ts';
import { behindTls, hasOpenssl } from './certificates.ts';
import { connectTo, expectServing, forwardTo, gate, listen, MIB, onTheWire, pausing, SOON } from './support.ts';

const hasIpv6 = Object.values(networkInterfaces()).some((list) => list?.some(({ address }) => address === '::1'));

describe.runIf(hasOpenssl)('HTTPS with a private authority', () => {
  test('works with upstream.caFile', async () => {
    const upstream = await startUpstream();
    const { port, caFile } = await behindTls(upstream, 'localhost');
    await expectServing(await startProxy({ upstream: { url: `https://localhost:${port}/v1`, caFile } }), upstream);
  });

  test('works with NODE_EXTRA_CA_CERTS, also beside a caFile', async () => {
    const upstream = await startUpstream();
    const [own, other] = [await behindTls(upstream, 'localhost'), await behindTls(upstream, 'localhost')];
    for (const caFile of [undefined, other.caFile]) {
      const env = { NODE_EXTRA_CA_CERTS: own.caFile, CALLSIEVE_UPSTREAM_CA_FILE: caFile };
      await expectServing(await spawnProxy(['--upstream', `https://localhost:${own.port}/v1`], env), upstream);
    }
  });

  test.each([
    ['an authority that is not trusted', 'localhost', false, /certificate.*set upstream\.caFile/],
    ['another host', 'other.test', true, /is not in the cert's altnames: DNS:other\.test\.$/],
  ])('a certificate of %s is refused before anything is sent', async (_name, host, isTrusted, message) => {
    const upstream = await startUpstream();
    const { port, caFile } = await behindTls(upstream, host);
    const url = `https://localhost:${port}/v1`;
    const proxy = await startProxy({ upstream: isTrusted ? { url, caFile } : url });
    for (const way of WAYS) {
      const asked = await ask(proxy, way);
      expect([asked.status, errorIn(asked).message]).toEqual([502, expect.stringMatching(message)]);
    }
    expect(upstream.requests).toEqual([]);
  });
});

test('https to a server that speaks plain HTTP is named as the mistake', async () => {
  const { url } = await startUpstream();
  const asked = await ask(await startProxy({ upstream: url.replace('http', 'https') }));
  expect([asked.status, errorIn(asked).message]).toEqual([502, expect.stringContaining('use http://')]);
});

test.each(['127.0.0.1', ...(hasIpv6 ? ['::1'] : [])])('localhost reaches a server on %s alone', async (address) => {
  const upstream = await startUpstream();
  const { port } = await listen(createServer(forwardTo(upstream)), address);
  await expectServing(await startProxy({ upstream: `http://localhost:${port}/v1` }), upstream);
});

test.runIf(hasIpv6)('it listens on an IPv6 address', async () => {
  const upstream = await startUpstream();
  await expectServing(await startProxy({ upstream: upstream.url, host: '::1' }), upstream);
});

describe.each(WAYS)('$protocol, stream: $stream', (way) => {
  test('an upstream that is down gets a 502, and is used again as soon as it is back', async () => {
    const upstream = await startUpstream({ calls: [GOOD] });
    const server = createServer(forwardTo(upstream));
    const { port, sockets } = await listen(server);
    const proxy = await startProxy({ upstream: `http://localhost:${port}/v1` });
    expect((await ask(proxy, way)).calls).toEqual([GOOD]);
    server.close();
    for (const socket of sockets) socket.destroy();
    const asked = await ask(proxy, way);
    expect([asked.status, errorIn(asked).message]).toEqual([502, expect.stringContaining('ECONNREFUSED')]);
    await listen(createServer(forwardTo(upstream)), '127.0.0.1', port);
    expect((await ask(proxy, way)).calls).toEqual([GOOD]);
  });

  test.each([
    ['closes', (socket: Socket) => socket.end()],
    ['resets', (socket: Socket) => socket.resetAndDestroy()],
  ])('a request gets through when the upstream %s every idle connection as it is used', async (_name, close) => {
    const { opened, open } = gate();
    const upstream = await startUpstream(pausing({ calls: [GOOD] }, opened));
    const { port, sockets } = await listen(createServer(forwardTo(upstream)));
    const proxy = await startProxy({ upstream: `http://127.0.0.1:${port}/v1` });
    const warming = Promise.all([1, 2, 3].map(() => ask(proxy, way)));
    await expect.poll(() => upstream.requests, SOON).toHaveLength(3);
    open();
    await warming;
    for (const socket of sockets)
      socket
        .unpipe()
        .on('data', () => close(socket))
        .resume();

    upstream.script({ calls: [BAD] }, { calls: [GOOD] });
    expect((await ask(proxy, way)).calls).toEqual([GOOD]);
    expect(upstream.requests).toHaveLength(2);
  });

  test('an upstream that resets a new connection is not asked again', async () => {
    const upstream = await startUpstream((response) => response.socket?.resetAndDestroy());
    expect((await ask(await startProxy({ upstream: upstream.url }), way)).status).toBe(502);
    expect(upstream.requests).toHaveLength(1);
  });
});

test.each([
  ['POST', '/v1/responses', { input: 'Go.', tools: [{ type: 'web_search' }] }, 2],
  ['POST', '/v1/responses', { input: 'Go.', conversation: 'conv_1' }, 1],
  ['POST', '/v1/responses', { input: 'Go.', tools: [{ type: 'mcp', server_label: 'mail' }] }, 1],
  ['POST', '/v1/messages', { messages: [], thread: { previous_message_id: 'msg_1' } }, 1],
  ['POST', '/v1/completions', { model: 'a' }, 1],
  ['POST', '/v1/batches/batch_1/cancel', undefined, 1],
  ['GET', '/v1/models', undefined, 2],
])('after a reset on a reused connection, %s %s with %j has been sent %i times', async (method, path, body, count) => {
  const upstream = await startUpstream(json({}));
  const proxy = await startProxy({ upstream: upstream.url });
  await send(proxy, { method: 'GET', path: '/v1/models' });
  upstream.script((response) => response.socket?.resetAndDestroy());
  const { status } = await send(proxy, { method, path, body: body ? JSON.stringify(body) : '' });
  expect([status, upstream.requests.length]).toEqual([502, count]);
});

test.each([301, 302, 303, 307, 308])('a %i is followed neither by the proxy nor by its client', async (status) => {
  const elsewhere = await startUpstream({ calls: [BAD] });
  const upstream = await startUpstream(json('', status, { location: `${elsewhere.url}/x?key=secret` }));
  const proxy = await startProxy({ upstream: { url: upstream.url, apiKey: 'sk-upstream' } });
  for (const way of WAYS) {
    const asked = await ask(proxy, way);
    expect([asked.status, errorIn(asked).code]).toEqual([502, 'upstream_redirect']);
    expect(asked.received).not.toContain('secret');
  }
  const relayed = await send(proxy, { method: 'GET', path: '/v1/models' });
  expect([relayed.status, relayed.headers.location, elsewhere.requests]).toEqual([502, undefined, []]);
});

test('an upload that the upstream refuses early can be sent to its end, and gets the refusal', async () => {
  const { port } = await listen(createHttpServer((_request, response) => response.writeHead(401).end()));
  const socket = connectTo(await startProxy({ upstream: `http://127.0.0.1:${port}/v1` })).pause();
  const upload = onTheWire({ path: '/v1/files', body: 'x'.repeat(32 * MIB) });
  expect(await new Promise((resolve) => socket.write(upload, resolve))).toBeFalsy();
  expect(`${await once(socket.resume(), 'data')}`).toMatch(/^HTTP\/1.1 401/);
});

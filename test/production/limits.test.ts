import { text } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { describe, expect, test, vi } from 'vitest';
import { ask, errorIn, GOOD, PROTOCOLS, WAYS } from '../support/clients.ts';
import { send } from '../support/http.ts';
import { spawnProxy, startProxy } from '../support/proxy.ts';
import { type Handler, startUpstream } from '../support/upstream.ts';
import { connectTo, KEEP_ALIVES, labelled, MIB, onTheWire, SOON, sending } from './support.ts';

const withNote = (note: string) => ({ name: GOOD.name, arguments: JSON.stringify({ room: 'attic', guests: 2, note }) });

const nested = (depth: number) => `${'{"a":'.repeat(depth - 1)}{}${'}'.repeat(depth - 1)}`;

describe.each(PROTOCOLS)('%s', (protocol) => {
  const way = { protocol, stream: false };

  test.each([
    ['a length', {}],
    ['no length', { 'transfer-encoding': 'chunked' }],
  ])('with %s, a body of 64 MiB passes and one byte more gets a 413', async (_name, headers) => {
    const upstream = await startUpstream({ calls: [GOOD] });
    const proxy = await startProxy({ upstream: upstream.url });
    expect(await send(proxy, { ...sending(way, 64 * MIB + 1), headers })).toMatchObject({
      status: 413,
      body: { error: { message: expect.stringContaining('64 MiB') } },
    });
    expect((await send(proxy, { ...sending(way, 64 * MIB), headers })).status).toBe(200);
    expect(upstream.requests.map((seen) => seen.text.length)).toEqual([64 * MIB]);
  });

  test('a declared length is refused before the body is sent', async () => {
    const proxy = await startProxy({ upstream: (await startUpstream()).url });
    expect((await send(proxy, { ...sending(way), headers: { 'content-length': 2 ** 40 } })).status).toBe(413);
  });

  test('a client that reads only after it has sent everything still gets its 413', async () => {
    const proxy = await startProxy({ upstream: (await startUpstream()).url, maxInFlightMegabytes: 1 });
    const socket = connectTo(proxy).pause();
    expect(await new Promise((resolve) => socket.write(onTheWire(sending(way, 32 * MIB)), resolve))).toBeFalsy();
    expect(await text(socket)).toMatch(/^HTTP\/1.1 413/);
  });

  test('a 1 MB argument in 4-byte pieces passes byte for byte', async () => {
    const upstream = await startUpstream({ calls: [withNote('word '.repeat(200_000))], pieces: 4 });
    const answer = await send(await spawnProxy(['--upstream', upstream.url]), sending({ protocol, stream: true }));
    expect(answer.text.length).toBeGreaterThan(30_000_000);
    expect(answer.text.replace(KEEP_ALIVES, '') === upstream.requests[0]?.sent?.replace(KEEP_ALIVES, '')).toBe(true);
  });
});

describe.each(WAYS)('$protocol, stream: $stream', (way) => {
  async function expectUnchecked(
    proxy: { url: string },
    cause: RegExp,
    tools?: { name: string; parameters: object }[],
  ) {
    const asked = await ask(proxy, { ...way, tools });
    expect(errorIn(asked)).toMatchObject({ code: 'unchecked_call', message: expect.stringMatching(cause) });
    expect(asked.calls).toEqual([]);
    expect(asked.received.length).toBeLessThan(10_000);
  }

  test.each(['identity', 'gzip'])('a reply in %s that grows past 32 MiB is refused and cut off', async (encoding) => {
    const encode = encoding === 'gzip' ? gzipSync : (piece: string) => piece;
    const neverEnding: Handler = (response, render) => {
      const parts = render({ calls: [withNote('x'.repeat(1000))], pieces: 100 });
      const at = parts.findIndex((part) => part.includes('x'.repeat(100)));
      const [head = '', tail = ''] = (parts[at] as string).split(/x{100,}/);
      const megabyte = encode(way.stream ? head + 'x'.repeat(MIB) + tail : 'x'.repeat(MIB));
      response.writeHead(200, { ...labelled(way.stream), 'content-encoding': encoding });
      response.write(encode(way.stream ? parts.slice(0, at).join('') : head));
      for (let count = 0; count < 33; count++) response.write(megabyte);
    };
    const upstream = await startUpstream(neverEnding);
    await expectUnchecked(await startProxy({ upstream: upstream.url, onExhausted: 'pass' }), /32 MiB/);
    expect(upstream.requests).toHaveLength(1);
    await vi.waitUntil(() => upstream.requests[0]?.closed, SOON);
  });

  test('arguments pass at depth 256, and not below it', async () => {
    const deep = (depth: number) => ({ name: 'list_rooms', arguments: nested(depth) });
    const upstream = await startUpstream({ calls: [deep(256)], pieces: 5000 });
    const proxy = await startProxy({ upstream: upstream.url, retries: 0 });
    expect((await ask(proxy, way)).calls).toEqual([deep(256)]);
    for (const depth of [257, 100_000]) {
      upstream.script({ calls: [deep(depth)], pieces: 5000 });
      await expectUnchecked(proxy, /256/);
    }
  });

  test('a call to a tool whose schema is too deep is not delivered', async () => {
    const parameters = JSON.parse(`${'{"properties":{"a":'.repeat(300)}{}${'}}'.repeat(300)}`);
    const upstream = await startUpstream({ calls: [{ name: 'deep', arguments: '{}' }] });
    const proxy = await startProxy({ upstream: upstream.url, retries: 0 });
    await expectUnchecked(proxy, /256/, [{ name: 'deep', parameters }]);
  });

  test('a check that would never end is stopped, and the proxy goes on', async () => {
    const parameters = { type: 'object', properties: { word: { type: 'string', pattern: '^(?=(a+)+$)\\1b' } } };
    const upstream = await startUpstream({ calls: [{ name: 'spell', arguments: { word: `${'a'.repeat(60)}!` } }] });
    const proxy = await spawnProxy(['--upstream', upstream.url, '--retries', '0']);
    await expectUnchecked(proxy, /million steps/, [{ name: 'spell', parameters }]);
    upstream.script({ calls: [GOOD] });
    expect((await ask(proxy, way)).calls).toEqual([GOOD]);
  });
});

test('a request of very many values is refused before any of it is parsed', async () => {
  const upstream = await startUpstream();
  const proxy = await startProxy({ upstream: upstream.url });
  for (const tools of [`[${'{},'.repeat(2_000_000)}{}]`, '['.repeat(3_000_000)]) {
    const { status, body } = await send(proxy, { body: `{"tools":${tools}}` });
    expect([status, body.error.message]).toEqual([413, expect.stringContaining('more than 2000000 values')]);
  }
  expect(upstream.requests).toEqual([]);
});

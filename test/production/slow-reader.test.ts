import { once } from 'node:events';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test, vi } from 'vitest';
import { PROTOCOLS } from '../support/clients.ts';
import { open, send } from '../support/http.ts';
import { startProxy } from '../support/proxy.ts';
import { type Handler, SSE, startUpstream } from '../support/upstream.ts';
import { connectTo, MIB, onTheWire, SOON, sending } from './support.ts';

/** Far more than the kernel buffers of two connections take. */
const FLOOD_BYTES = 96 * MIB;

/** A stream that is written only as fast as it is taken. */
function flood() {
  const state = { written: 0, isFinishing: false };
  const reply: Handler = async (response, render) => {
    const parts = render({ text: 'word '.repeat(40_000), pieces: 50_000 });
    const at = parts.findIndex((part) => part.length > 50_000);
    const write = (piece = '') => {
      state.written += piece.length;
      return response.write(piece);
    };
    response.writeHead(200, SSE);
    write(parts.slice(0, at).join(''));
    while (state.written < FLOOD_BYTES && !state.isFinishing) if (!write(parts[at])) await once(response, 'drain');
    write(parts.slice(at).join(''));
    response.end();
  };
  async function stalled(): Promise<void> {
    for (let before = -1; before !== state.written; await sleep(200)) before = state.written;
  }
  return { state, reply, stalled };
}

const STREAMS = [
  ...PROTOCOLS.map((protocol) => ({ name: protocol, ...sending({ protocol, stream: true }) })),
  { name: 'a relayed route', ...sending({ protocol: 'chat', stream: true }), path: '/v1/completions' },
];

describe.each(STREAMS)('$name', ({ path, body }) => {
  test.each(['enforce', 'observe'] as const)('in %s mode a slow reader slows the upstream', async (mode) => {
    const { state, reply, stalled } = flood();
    const proxy = await startProxy({ upstream: (await startUpstream(reply)).url, mode });
    const response = await open(proxy, { path, body });
    await stalled();
    expect(state.written).toBeLessThan(FLOOD_BYTES / 3);
    state.isFinishing = true;
    expect((await buffer(response)).length).toBe(state.written);
  });

  test('a client that never reads is dropped, and its upstream request with it', async () => {
    const upstream = await startUpstream(flood().reply);
    const proxy = await startProxy({ upstream: { url: upstream.url, timeoutMs: 750 } });
    const response = await open(proxy, { path, body });
    await vi.waitUntil(() => upstream.requests[0]?.closed, SOON);
    await expect(buffer(response)).rejects.toThrow('aborted');
  });
});

test.each(PROTOCOLS)('an unread %s reply counts against the budget until its client is dropped', async (protocol) => {
  const way = { protocol, stream: false };
  const upstream = await startUpstream({ text: 'word '.repeat(4 * MIB) }, (response) => response.writeHead(404).end());
  const proxy = await startProxy({ upstream: { url: upstream.url, timeoutMs: 1000 }, maxInFlightMegabytes: 24 });
  const socket = connectTo(proxy).pause();
  socket.write(onTheWire(sending(way)));
  await expect.poll(() => proxy.log.at(-1), SOON).toMatchObject({ outcome: 'passed' });
  const status = async () => (await send(proxy, sending(way, 5 * MIB))).status;
  expect(await status()).toBe(503);
  await expect.poll(status, { ...SOON, interval: 200 }).toBe(404);
  expect((await buffer(socket)).length).toBeLessThan(20 * MIB);
});

test('an upstream may end its reply by closing the connection while the client is behind', async () => {
  const bytes = Buffer.alloc(24 * MIB, 'x');
  const upstream = await startUpstream(({ socket }) => {
    socket?.write('HTTP/1.1 200 OK\r\nconnection: close\r\n\r\n');
    socket?.end(bytes);
  });
  const response = await open(await startProxy({ upstream: upstream.url }), { method: 'GET', path: '/v1/files/a' });
  let length = 0;
  for await (const chunk of response) {
    length += chunk.length;
    await sleep(1);
  }
  expect(length).toBe(bytes.length);
});

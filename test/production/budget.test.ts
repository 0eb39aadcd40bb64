import { describe, expect, test, vi } from 'vitest';
import type { SettingsInput } from '../../src/config/settings.ts';
import { ask, BAD, errorIn, GOOD, WAYS } from '../support/clients.ts';
import { send } from '../support/http.ts';
import { startProxy } from '../support/proxy.ts';
import { type Handler, json, type Scripted, startUpstream } from '../support/upstream.ts';
import { connectTo, gate, MIB, onTheWire, pausing, SOON, sending } from './support.ts';

/** The whole reply has no body, so it needs no room. */
const NO_CONTENT: Handler = (response) => response.writeHead(404).end();

const LONG_CALL = { calls: [{ name: 'list_rooms', arguments: { note: 'x'.repeat(20_000) } }], pieces: 2000 };

describe.each(WAYS)('$protocol, stream: $stream', (way) => {
  const large = sending(way, 200_000);

  async function start(replies: Scripted[], { timeoutMs, ...more }: SettingsInput & { timeoutMs?: number } = {}) {
    const upstream = await startUpstream(...replies);
    const proxy = await startProxy({ upstream: { url: upstream.url, timeoutMs }, maxInFlightMegabytes: 1, ...more });
    const reached = (count = 1) => vi.waitUntil(() => upstream.requests.length >= count, SOON);
    /** Only a budget with every byte back admits a body of its own size. */
    async function expectWhole() {
      upstream.script(NO_CONTENT);
      await expect
        .poll(async () => (await send(proxy, sending(way, MIB))).status, { timeout: 10_000, interval: 10 })
        .toBe(404);
      expect(proxy.log.filter(({ event }) => event === 'internal_error')).toEqual([]);
    }
    return { upstream, proxy, reached, expectWhole };
  }

  test('past the budget a request gets a 503 without waiting, and those that fit go on', async () => {
    const { opened, open } = gate();
    const { upstream, proxy, reached, expectWhole } = await start([pausing({ calls: [GOOD] }, opened)]);
    const first = send(proxy, sending(way, 700_000));
    await reached();
    for (const headers of [{}, { 'transfer-encoding': 'chunked' }]) {
      expect(await send(proxy, { ...sending(way, 400_000), headers })).toMatchObject({
        status: 503,
        headers: { 'retry-after': '1' },
        body: { error: { message: expect.stringContaining('maxInFlightMegabytes') } },
      });
    }
    expect((await send(proxy, { method: 'GET', path: '/healthz' })).status).toBe(200);
    const small = ask(proxy, way);
    await reached(2);
    open();
    expect([(await first).text, (await small).calls]).toEqual([upstream.requests[0]?.sent, [GOOD]]);
    await expectWhole();
  });

  test('a held reply counts too', async () => {
    const { proxy, expectWhole } = await start([
      { calls: [{ name: 'list_rooms', arguments: { note: 'x'.repeat(2 * MIB) } }], pieces: 50_000 },
    ]);
    const asked = await ask(proxy, way);
    expect([errorIn(asked).code, asked.calls]).toEqual(['overloaded', []]);
    await expectWhole();
  });

  const cutOff: Handler = (response, render, seen) => {
    pausing(LONG_CALL)(response, render, seen);
    response.socket?.end();
  };

  test.each<[string, Scripted[], Parameters<typeof start>[1]?]>([
    ['a valid reply', [LONG_CALL]],
    ['a retry', [{ calls: [BAD] }, LONG_CALL]],
    ['a repair', [{ calls: [{ ...GOOD, name: 'BOOK_ROOM' }] }], { repair: true }],
    ['a rejection', [{ calls: [BAD] }]],
    ['a refused retry', [{ calls: [BAD] }, json({ error: { message: 'No.' } }, 400)]],
    ['an observed reply', [{ calls: [BAD] }], { mode: 'observe' }],
    ['an observed reply that breaks off', [cutOff], { mode: 'observe' }],
    ['an upstream error', [json({ error: { message: 'Busy.' } }, 429)]],
    ['garbage', [json('<html>')]],
    ['a reply that breaks off', [cutOff]],
    ['a reset', [(response) => response.socket?.resetAndDestroy()]],
    ['a stall', [pausing(LONG_CALL)], { timeoutMs: 500 }],
  ])('the budget is whole after %s', async (_name, replies, settings) => {
    const { proxy, reached, expectWhole } = await start(replies, settings);
    await send(proxy, large).catch(() => 'cut off');
    await reached();
    await expectWhole();
  });

  test.each([
    ['a body that is not JSON', { body: large.body.slice(1) }, 400],
    ['an unknown profile', { headers: { 'x-callsieve-profile': 'none' } }, 400],
    ['a body that is too large', { ...sending(way, 2 * MIB), headers: { 'transfer-encoding': 'chunked' } }, 413],
  ])('the budget is whole after %s', async (_name, change, status) => {
    const { proxy, expectWhole } = await start([]);
    expect((await send(proxy, { ...large, ...change })).status).toBe(status);
    await expectWhole();
  });

  test.each<[string, Scripted, string, number]>([
    ['as it sends', NO_CONTENT, onTheWire(large).slice(0, 100_000), 0],
    ['before the reply', () => {}, onTheWire(large), 1],
    ['during the reply', pausing(LONG_CALL), onTheWire(large), 1],
    ['with pipelined requests', pausing(LONG_CALL), onTheWire(large).repeat(3), 3],
  ])('the budget is whole after a client leaves %s', async (_name, reply, bytes, forwarded) => {
    const { upstream, proxy, reached, expectWhole } = await start([reply]);
    const socket = connectTo(proxy);
    socket.write(bytes);
    await reached(forwarded);
    await expect.poll(async () => (await send(proxy, sending(way, MIB))).status, SOON).toBe(503);
    socket.destroy();
    await vi.waitUntil(() => forwarded === 0 || upstream.requests.every(({ closed }) => closed), 10_000);
    await expectWhole();
  });
});

import { EventEmitter, once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { pino } from 'pino';
import { expect, onTestFinished, test } from 'vitest';
import { resolveSettings } from '../../src/config/resolve.ts';
import type { SettingsInput } from '../../src/config/settings.ts';
import type { SieveEvent } from '../../src/core/events.ts';
import { startServer } from '../../src/server/server.ts';
import { ask, BAD, GOOD, PROTOCOLS } from '../support/clients.ts';
import { type Handler, json, SSE, startUpstream } from '../support/upstream.ts';
import type { Said } from '../support/wire/dialect.ts';
import { AGENTS, ANSWER, rejection, runAgent, success } from './run-agent.ts';

const KEEP_ALIVE_MS = 40;
/** The pause is long enough for every kind of keep-alive to be sent in it, even on a busy machine. */
const PAUSE_MS = 1500;

async function startProxyWithQuickKeepAlive(input: SettingsInput) {
  const events: SieveEvent[] = [];
  const { url, close } = await startServer({
    settings: await resolveSettings({
      port: 0,
      store: false,
      drainMs: 0,
      repair: false,
      recovery: ['feedback'],
      ...input,
    }),
    logger: pino({ enabled: false }),
    onEvent: (event) => events.push(event),
    keepAliveMs: KEEP_ALIVE_MS,
  });
  onTestFinished(close);
  return { url, events };
}

/** Falls silent before the first event that matches. */
const pausing =
  (said: Said, before: RegExp, pause: () => Promise<unknown> = () => sleep(PAUSE_MS)): Handler =>
  async (response, render) => {
    const events = render(said);
    const at = events.findIndex((event) => before.test(event));
    response.writeHead(200, SSE).flushHeaders();
    response.write(events.slice(0, at).join(''));
    await pause();
    response.end(events.slice(at).join(''));
  };

const TEXT = { reasoning: 'Two guests.', text: 'Looking for a room.', pieces: 7 };
const PAUSES: [string, Said, RegExp][] = [
  ['before any event', {}, /^/],
  ['in reasoning', { reasoning: TEXT.reasoning, pieces: 7 }, /"sts\."/],
  ['in text', TEXT, /" for a "/],
  ['in a call', {}, /attic|m\\":/],
  ['in a call after text', TEXT, /attic|m\\":/],
];

async function agentsOutlastPauses() {
  const cases = AGENTS.flatMap((agent) =>
    PAUSES.flatMap(([where, said, before]) =>
      [GOOD, BAD].map(async (call) => {
        const retry = call === BAD ? [{ calls: [GOOD] }] : [];
        const replies = [pausing({ ...said, calls: [call] }, before), ...retry, { text: ANSWER }];
        const { run } = await runAgent(agent, true, replies, {}, startProxyWithQuickKeepAlive);
        const afterBad = agent.stores && said.text ? rejection() : success('retried');
        expect.soft(run, `${agent.name}, ${where}`).toEqual(call === GOOD ? success('passed') : afterBad);
      }),
    ),
  );
  await Promise.all(cases);
}

const COMMENT = /: keep-alive\n\n$/;
const PROGRESS = /event: response.in_progress\n.*\n\n$/;
const EMPTY_DELTA = /"delta":\{("role":"assistant")?\}\}\]\}\n\n$/;
const MORE_THAN_A_PING = /"text_delta","text":""|"delta":\{"stop_reason":null/;
const SIGNS = { chat: EMPTY_DELTA, responses: PROGRESS, messages: MORE_THAN_A_PING };

/** The upstream goes on only once the client has had the right sign of life. */
async function keepAliveIsSent() {
  const cases = PROTOCOLS.flatMap((protocol) =>
    (protocol === 'responses' ? [false, true] : [undefined]).flatMap((store) =>
      PAUSES.map(async ([where, said, before], index) => {
        // An event gives out the response's id, so it needs one that no retry can change.
        const sign = index > 0 && (!store || said.text) ? SIGNS[protocol] : COMMENT;
        const client = new EventEmitter();
        const upstream = await startUpstream(pausing({ ...said, calls: [GOOD] }, before, () => once(client, 'alive')));
        const onBytes = (sofar: string) => sign.test(sofar) && client.emit('alive');
        const proxy = await startProxyWithQuickKeepAlive({ upstream: upstream.url });
        const { calls } = await ask(proxy, { protocol, stream: true, more: { store }, onBytes });
        expect.soft(calls, `${protocol}, ${where}, store: ${store}`).toEqual([GOOD]);
      }),
    ),
  );
  await Promise.all(cases);
}

/** The first attempt is an error status, and the other server's reply is never shown, so no frame reaches the client. */
async function unseenRetryLooksAlive() {
  const cases = PROTOCOLS.map(async (protocol) => {
    const client = new EventEmitter();
    const upstream = await startUpstream(json({ error: { message: 'No.', code: 'tool_use_failed' } }, 400));
    const other = await startUpstream(pausing({ calls: [GOOD] }, /^/, () => once(client, 'alive')));
    const proxy = await startProxyWithQuickKeepAlive({
      upstream: upstream.url,
      recovery: ['fallback'],
      fallback: { upstream: other.url },
    });
    const onBytes = (sofar: string) => SIGNS[protocol].test(sofar) && client.emit('alive');
    const { calls } = await ask(proxy, { protocol, stream: true, onBytes });
    expect.soft(calls, protocol).toEqual([GOOD]);
  });
  await Promise.all(cases);
}

// One test, so that the suite waits once.
test('a client that waits is kept alive, and none minds', async () => {
  await Promise.all([agentsOutlastPauses(), keepAliveIsSent(), unseenRetryLooksAlive()]);
});

test('a Messages stream that has begun has a block before its rejection, or Claude Code would ask again', async () => {
  const client = new EventEmitter();
  const upstream = await startUpstream(pausing({ calls: [BAD] }, /attic|m\\":/, () => once(client, 'alive')));
  const proxy = await startProxyWithQuickKeepAlive({ upstream: upstream.url, retries: 0 });
  const onBytes = (sofar: string) => sofar.includes('message_start') && client.emit('alive');
  const { received } = await ask(proxy, { protocol: 'messages', stream: true, onBytes });
  expect(received).toMatch(/event: content_block_start\n.*"text":"".*\n\nevent: error\n/);
});

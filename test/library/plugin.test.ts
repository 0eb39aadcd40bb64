import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import Fastify, { type FastifyInstance, type FastifyServerOptions } from 'fastify';
import { request } from 'undici';
import { expect, onTestFinished, test, vi } from 'vitest';
import { type CallsieveOptions, callsieve, type SieveEvent } from '../../src/index.ts';
import { folderWith } from '../config/support.ts';
import { ask, BAD, errorIn, GOOD, WAYS } from '../support/clients.ts';
import { json, SSE, startUpstream } from '../support/upstream.ts';
import type { Loose } from '../support/wire/dialect.ts';

/** An app with the plugin under /llm, after whatever `prepare` adds. */
async function startApp(
  options: CallsieveOptions,
  prepare?: (app: FastifyInstance) => unknown,
  own?: FastifyServerOptions,
) {
  const log: Loose[] = [];
  const app = Fastify({ logger: { stream: { write: (line) => void log.push(JSON.parse(line)) } }, ...own });
  onTestFinished(() => app.close());
  prepare?.(app);
  await app.register(callsieve, { prefix: '/llm', store: false, ...options });
  const root = await app.listen({ host: '127.0.0.1', port: 0 });
  return { app, log, root, url: `${root}/llm` };
}

test.each(WAYS)('retries under a prefix: %j', async (way) => {
  const upstream = await startUpstream({ calls: [BAD] }, { calls: [GOOD] });
  const events: SieveEvent[] = [];
  const app = await startApp({ upstream: upstream.url, onEvent: (event) => events.push(event) });
  expect((await ask(app, way)).calls).toEqual([GOOD]);
  expect(events.map(({ event }) => event)).toEqual(['call_rejected', 'request_done']);
  expect(app.log).toContainEqual(expect.objectContaining({ event: 'request_done', outcome: 'retried' }));
});

test('its other routes are under the prefix too', async () => {
  const upstream = await startUpstream(json({ data: [{ id: 'small' }] }));
  const store = join(folderWith({}), 'events.db');
  const { url } = await startApp({ upstream: upstream.url, store, adminToken: 'secret' });
  expect(await (await fetch(`${url}/v1/models?limit=1`)).json()).toEqual({ data: [{ id: 'small' }] });
  expect(upstream.requests[0]?.url).toBe('/v1/models?limit=1');
  for (const path of ['healthz', 'readyz', 'metrics', '_callsieve', '_callsieve/page.js', '_callsieve/api/requests'])
    expect((await fetch(`${url}/${path}`, { headers: { authorization: 'Bearer secret' } })).status, path).toBe(200);
  expect((await fetch(`${url}/_callsieve/api/requests`)).status).toBe(401);
  expect(await (await fetch(`${url}/nowhere`)).text()).toContain(`${url}/v1`);
});

test("the app keeps its routes, JSON parser and 404, and the upstream gets the client's bytes", async () => {
  const upstream = await startUpstream({ calls: [GOOD] });
  const prepare = (app: FastifyInstance) => app.post('/echo', async ({ body }) => ({ body }));
  const { app, url } = await startApp({ upstream: upstream.url }, prepare, { bodyLimit: 100 });
  expect((await app.inject().post('/echo').body({ a: 1 })).json()).toEqual({ body: { a: 1 } });
  expect((await app.inject('/llmx')).json().message).toBe('Route GET:/llmx not found');
  const asked = await ask({ url }, { more: { user: 'x'.repeat(2 ** 21) } });
  expect(asked.calls).toEqual([GOOD]);
  expect(upstream.requests[0]?.text === asked.sent).toBe(true);
});

test("the app's hooks can refuse a request, add headers and see the response", async () => {
  const upstream = await startUpstream({ calls: [GOOD] });
  const statuses: number[] = [];
  const app = await startApp({ upstream: upstream.url }, (app) => {
    app.addHook('onRequest', async (_request, reply) => void reply.header('x-app', 'yes'));
    app.addHook('preHandler', async ({ headers }, reply) => {
      await sleep(10);
      if (headers.authorization !== 'Bearer member') return reply.code(401).send({});
    });
    app.addHook('onResponse', async (_request, reply) => void statuses.push(reply.statusCode));
  });
  expect((await ask(app)).status).toBe(401);
  expect(upstream.requests).toEqual([]);
  const { calls, headers } = await ask(app, { apiKey: 'member', stream: true });
  expect([calls, headers.get('x-app')]).toEqual([[GOOD], 'yes']);
  await vi.waitFor(() => expect(statuses).toEqual([401, 200]));
});

test('a hook that reads the body gets an error, not a hang', async () => {
  const app = await startApp({ upstream: (await startUpstream()).url }, (app) =>
    app.addHook('preParsing', async (_request, _reply, body) => void (await text(body))),
  );
  expect(await ask(app)).toMatchObject({
    status: 500,
    received: expect.stringContaining("has read the request's body"),
  });
});

test("an upstream's key is lent under other host names only if they are allowed", async () => {
  const upstream = { url: (await startUpstream({ text: 'Hello.' })).url, apiKey: 'sk-upstream' };
  const statusWith = async (allowedHosts: string[]) => {
    const { url } = await startApp({ upstream, allowedHosts });
    const { statusCode, body } = await request(`${url}/v1/models`, { headers: { host: 'app.example' } });
    await body.dump();
    return statusCode;
  };
  expect([await statusWith([]), await statusWith(['app.example'])]).toEqual([403, 200]);
});

test('two of them keep their own settings, and work with inject', async () => {
  const upstream = await startUpstream({ calls: [BAD] });
  const other = { prefix: '/watch', upstream: upstream.url, mode: 'observe', store: false, logLevel: 'warn' } as const;
  const { app, root, url } = await startApp({ upstream: upstream.url }, (app) => app.register(callsieve, other));
  expect((await ask({ url: `${root}/watch` })).calls).toEqual([BAD]);
  const { sent } = await ask({ url });
  const injected = await app.inject().post('/llm/v1/chat/completions').body(JSON.parse(sent));
  expect([injected.statusCode, injected.json().error.code]).toEqual([400, 'wrong_type']);
});

test.each([
  () => {
    throw new Error('broken');
  },
  () => Promise.reject(new Error('broken')),
])('an onEvent that fails is logged and fails no request (%#)', async (onEvent) => {
  const app = await startApp({ upstream: (await startUpstream({ calls: [GOOD] })).url, onEvent });
  expect((await ask(app)).calls).toEqual([GOOD]);
  expect(app.log.find(({ event }) => event === 'internal_error').err.message).toBe('broken');
});

test("closing lets a stream finish, even past Fastify's time limit for hooks, and then writes the store", async () => {
  const pluginTimeout = 3000;
  const upstream = await startUpstream({ calls: [BAD] }, async (response, render) => {
    await sleep(pluginTimeout + 500);
    response.writeHead(200, SSE).end(render({ calls: [GOOD] }).join(''));
  });
  const options = { upstream: upstream.url, store: join(folderWith({}), 'events.db'), adminToken: 'secret' };
  const first = await startApp(options, undefined, { pluginTimeout });
  const asking = ask(first, { stream: true });
  await vi.waitUntil(() => upstream.requests.length === 2, 10_000);
  await first.app.close();
  expect((await asking).calls).toEqual([GOOD]);

  const { app } = await startApp(options);
  const listed = await app.inject({ url: '/llm/_callsieve/api/requests', headers: { authorization: 'Bearer secret' } });
  expect(listed.body).toContain('"retried"');
});

test('closing ends a stream that outlasts drainMs with an error', async () => {
  const upstream = await startUpstream((response) => response.writeHead(200, SSE).write(': wait\n\n'));
  const { app, url } = await startApp({ upstream: upstream.url, drainMs: 0 });
  const asking = ask({ url }, { stream: true });
  await vi.waitUntil(() => upstream.requests.length === 1, 10_000);
  await app.close();
  expect(errorIn(await asking).code).toBe('shutting_down');
});

test.each([
  [{ upstream: undefined }, 'callsieve: upstream is not set'],
  [{ upstream: { apiKey: 'k' } }, 'callsieve: upstream is not set'],
  [{ upstream: 'olama' }, 'upstream.url must be a URL'],
  [{ retrys: 1 }, 'retrys is not a setting; did you mean retries?'],
  [{ retries: '1' }, 'retries must be a whole number'],
  [{ port: 8787 }, 'give them to app.listen()'],
  [{ onEvent: 'log' }, 'onEvent must be a function'],
  [{ prefix: '/:tenant' }, 'must have no parameter'],
  [{ prefix: '/llm/' }, 'no slash at its end'],
])('refuses the options %j', async (options, message) => {
  const registering = Fastify().register(callsieve, {
    upstream: 'http://model.invalid',
    store: false,
    ...options,
  } as never);
  await expect(Promise.resolve(registering)).rejects.toThrow(message);
});

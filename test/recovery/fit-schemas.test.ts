import { describe, expect, test } from 'vitest';
import { withFittedSchemas } from '../../src/recovery/fit-schemas.ts';
import { Json } from '../../src/util/json/json.ts';
import { ask, errorIn, WAYS } from '../support/clients.ts';
import { DEFAULT_RECOVERY, startProxy } from '../support/proxy.ts';
import { type Handler, json, startUpstream } from '../support/upstream.ts';
import { calling, modelServer } from './support.ts';

const SCHEMA = {
  type: 'object',
  properties: { guest: { $ref: '#/$defs/Guest' }, nights: { type: 'integer', description: 'How long.', maximum: 7 } },
  required: ['guest', 'nights'],
  $defs: { Guest: { type: 'object', properties: { name: { type: 'string', pattern: '^[A-Z]' } }, required: ['name'] } },
};
const FITTED = {
  type: 'object',
  properties: {
    guest: {
      type: 'object',
      properties: { name: { type: 'string', description: '(pattern: "^[A-Z]")' } },
      required: ['name'],
    },
    nights: { type: 'integer', description: 'How long. (maximum: 7)' },
  },
  required: ['guest', 'nights'],
};
const tools = [{ name: 'reserve', parameters: SCHEMA }];
const reserving = (nights: number) => calling('reserve', { guest: { name: 'Ada' }, nights });
const refusal = (message: string) => json({ error: { message, type: 'invalid_request_error' } }, 400);

/** A server that refuses any request with a reference in it. */
const picky =
  (model: Handler): Handler =>
  (response, render, seen) =>
    (seen.text.includes('$ref') ? refusal('Unknown name "$ref" at tools[0]') : model)(response, render, seen);

async function start(server: Handler, settings = {}) {
  const upstream = await startUpstream(server);
  return { upstream, proxy: await startProxy({ upstream: upstream.url, ...DEFAULT_RECOVERY, ...settings }) };
}

describe.each(WAYS)('$protocol, stream $stream', (way) => {
  test('a refused schema is sent again fitted, and at once the next time', async () => {
    const { upstream, proxy } = await start(picky(modelServer({ first: reserving(2), later: reserving(3) })));
    const first = await ask(proxy, { ...way, tools });
    const second = await ask(proxy, { ...way, tools });
    expect([first, second].map(({ calls }) => JSON.parse(calls[0]?.arguments ?? '').nights)).toEqual([2, 3]);
    expect(upstream.requests.map(({ text }) => text.includes(JSON.stringify(FITTED)))).toEqual([false, true, true]);
    expect(proxy.events.filter(({ event }) => event === 'schemas_fitted')).toHaveLength(1);
  });

  test('the original schema is enforced, and a retry is fitted too', async () => {
    const server = picky(modelServer({ first: reserving(30), later: reserving(7) }));
    const { proxy } = await start(server, { recovery: ['feedback'], retries: 1 });
    const { calls } = await ask(proxy, { ...way, tools });
    expect(JSON.parse(calls[0]?.arguments ?? '').nights).toBe(7);
  });
});

test('other tools on the same server are still sent as they are', async () => {
  const { upstream, proxy } = await start(picky(modelServer({ first: reserving(2) })));
  await ask(proxy, { tools });
  await ask(proxy, { tools: [{ name: 'count', parameters: { properties: { n: { type: 'integer', maximum: 7 } } } }] });
  expect(upstream.requests[2]?.text).toContain('"maximum":7');
});

test('the client gets the first refusal if the fitted schemas are refused too', async () => {
  const { proxy } = await start(picky(refusal('Invalid schema for function reserve')));
  expect(errorIn(await ask(proxy, { tools })).message).toContain('$ref');
});

test.each([
  ['another error', {}, 'The model does not exist', tools],
  ['never', { fitSchemas: 'never' }, 'Invalid schema', tools],
  ['a schema that is simple already', {}, 'Invalid schema', [{ name: 'reserve', parameters: FITTED }]],
])('nothing is sent again for %s', async (_case, settings, message, offered) => {
  const { upstream, proxy } = await start(refusal(message), settings);
  expect(errorIn(await ask(proxy, { tools: offered })).message).toBe(message);
  expect(upstream.requests).toHaveLength(1);
});

test('always fits the first request, but observe mode changes nothing', async () => {
  for (const mode of ['enforce', 'observe']) {
    const { upstream, proxy } = await start(modelServer({ first: reserving(2) }), { fitSchemas: 'always', mode });
    await ask(proxy, { tools });
    expect(upstream.requests[0]?.body.tools[0].function.parameters).toEqual(mode === 'enforce' ? FITTED : SCHEMA);
  }
});

const bodyWith = (tool: object) => Json.read(JSON.stringify({ tools: [{ type: 'function', function: tool }] }));

test('a strict tool is left to the server', () => {
  const body = bodyWith({ name: 'reserve', strict: true, parameters: SCHEMA });
  expect(withFittedSchemas(body)).toBe(body);
});

test('a schema that inlining would make huge is left as it is', () => {
  const properties = Object.fromEntries(Array.from({ length: 500 }, (_, n) => [`p${n}`, { $ref: '#/$defs/Long' }]));
  const $defs = { Long: { type: 'string', description: 'word '.repeat(20_000) } };
  const body = bodyWith({ name: 'wide', parameters: { type: 'object', properties, $defs } });
  expect(withFittedSchemas(body)).toBe(body);
});

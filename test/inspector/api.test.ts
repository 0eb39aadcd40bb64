import Fastify from 'fastify';
import { expect, onTestFinished, test } from 'vitest';
import type { RequestDone } from '../../src/core/events.ts';
import { inspector } from '../../src/inspector/plugin.ts';
import { parseExact } from '../../src/util/json/exact.ts';
import { ago, faulty, passed, rejected, repaired, retried } from '../store/events.ts';
import { holding, newFile, open } from '../store/stores.ts';

async function inspecting(events: RequestDone[]) {
  const path = newFile();
  await holding(path, events);
  const app = Fastify().register(inspector, { prefix: '/_callsieve', store: open(path).store, token: 'the-token' });
  const url = await app.listen({ host: '127.0.0.1', port: 0 });
  onTestFinished(() => app.close());
  const send = (path: string, authorization = 'Bearer the-token') =>
    fetch(`${url}/_callsieve${path}`, { headers: { authorization }, redirect: 'manual' });
  return { send, get: async (path: string) => JSON.parse(await (await send(`/api${path}`)).text()) };
}

test('without the token every answer of the API is the same refusal', async () => {
  const { send } = await inspecting([retried({ requestId: 'known' })]);
  const paths = ['/overview', '/requests?token=the-token', '/requests?fault=x', '/requests/known', '/requests/unknown'];
  for (const authorization of ['', 'Bearer', 'Bearer the-toke', 'Bearer the-token2', 'the-token', 'Basic the-token']) {
    for (const path of paths) {
      const response = await send(`/api${path}`, authorization);
      expect([response.status, await response.json()]).toEqual([
        401,
        { error: { message: 'The admin token is needed, as a Bearer token.' } },
      ]);
    }
  }
});

test('the page may load nothing from elsewhere, and is found without its last slash', async () => {
  const { send } = await inspecting([]);
  const { headers } = await send('/', '');
  expect(headers.get('content-security-policy')).toMatch(/^default-src 'none'; script-src 'self';/);
  expect(headers.get('content-type')).toContain('text/html');
  expect((await send('')).headers.get('location')).toBe('./_callsieve/');
});

test('lists and counts are filtered alike', async () => {
  const { get } = await inspecting([retried(ago(7_200_000)), rejected({ model: 'large' }), passed()]);
  expect((await get('/requests?since=1h')).requests).toMatchObject([{ model: 'large' }]);
  expect((await get('/requests?outcome=retried&path=count')).requests).toMatchObject([{ model: 'small' }]);
  expect((await get('/overview?model=small')).total).toMatchObject({ requests: 2, faulty: 1 });
});

test.each([
  ['fault=wrong', 'fault must be one of unknown_tool, '],
  ['since=5', 'since must be a time ago'],
  ['since=2030-13-01', 'since must be a time ago'],
  ['since=1h&until=2h', 'since must be earlier than until'],
  ['limit=501', 'limit must be a whole number from 1 to 500'],
  ['after=1e400', 'after must be a whole number'],
  ['tool=a&tool=b', 'tool is given more than once'],
])('?%s is refused with its cause', async (query, message) => {
  const response = await (await inspecting([])).send(`/api/requests?${query}`);
  expect([response.status, await response.text()]).toEqual([400, expect.stringContaining(message)]);
});

test('a request shows its fault, its piece of the schema, and what fixed it', async () => {
  const { get, send } = await inspecting([retried({ requestId: 'one' }), repaired({ requestId: 'other' })]);
  const marked = (value: string, tone: string) => expect.arrayContaining([expect.objectContaining({ value, tone })]);
  const schema = { path: '/properties/count', lines: marked('"integer"', 'rule') };
  expect((await get('/requests/one')).attempts).toMatchObject([
    { verdict: 'invalid', delivered: false, calls: [{ lines: marked('"42"', 'bad'), faults: [{ schema }] }] },
    { verdict: 'valid', delivered: true, calls: [{ lines: marked('42', 'fixed') }] },
  ]);
  expect(await get('/requests/ot')).toMatchObject({
    ending: 'The client got attempt 1 after repair.',
    attempts: [{ delivered: false, repair: { calls: [{ lines: marked('42', 'fixed') }] } }],
  });
  expect((await send('/api/requests/o')).status).toBe(404);
});

test('a value is not called fixed in an attempt that was not checked that far', async () => {
  const unchecked = { ...faulty({}, { code: 'unchecked_call', path: null, schemaPath: undefined }), attempt: 2 };
  const { get } = await inspecting([rejected({ requestId: 'one', attempts: [faulty(), unchecked] })]);
  expect(JSON.stringify(await get('/requests/one'))).not.toContain('fixed');
});

test("a schema's big numbers keep their digits", async () => {
  const schema = parseExact('{"properties":{"count":{"const":9007199254740993}}}');
  const attempts = [faulty({ schema }, { code: 'invalid_value', schemaPath: '/properties/count/const' })];
  const { get } = await inspecting([rejected({ requestId: 'one', attempts })]);
  const [{ calls }] = (await get('/requests/one')).attempts;
  expect(calls[0].faults[0].schema.lines).toContainEqual(expect.objectContaining({ value: '9007199254740993' }));
});

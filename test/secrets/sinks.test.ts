import { expect, test } from 'vitest';
import { ask, WAYS } from '../support/clients.ts';
import { DEFAULT_RECOVERY, startProxy } from '../support/proxy.ts';
import { json, type Scripted, startUpstream } from '../support/upstream.ts';

const properties = {
  password: { type: 'string', minLength: 20, maxLength: 70 },
  word: { type: 'string', format: 'password' },
  note: { type: 'string', maxLength: 30 },
  tries: { type: 'integer' },
  roles: { type: 'object', additionalProperties: { enum: ['admin'] } },
};
const tools = [{ name: 'login', parameters: { type: 'object', properties } }];
const login = (...calls: (string | object)[]) => ({ calls: calls.map((each) => ({ name: 'login', arguments: each })) });
const LONG = `tulip-${'x9'.repeat(20)}-tulip`;

async function recordsOf(replies: Scripted[], settings = {}, way = {}) {
  const upstream = await startUpstream(...replies);
  const proxy = await startProxy({ upstream: upstream.url, retries: 1, ...settings });
  const asked = await ask(proxy, { tools, ...way });
  await expect.poll(() => proxy.events.some(({ event }) => event === 'request_done')).toBe(true);
  return { asked, upstream, recorded: JSON.stringify([proxy.events, proxy.log]) };
}

test.each<[string, Scripted[], object?]>([
  ['is the fault', [login({ password: 'tulip "two"\n' })]],
  ['is cut short in the message', [login({ password: LONG + LONG })]],
  ['has the wrong type', [login({ word: { a: 'tulip' } })]],
  ['is in a valid call beside the faulty one', [login({ word: 'tulip' }, { tries: 'x' })]],
  ['is repeated under another name', [login({ word: LONG, note: `it is ${LONG}` })]],
  ['ends in an excerpt of broken JSON', [login(`{"word": "${LONG}" "tries": 1}`)]],
  ['begins in an excerpt of broken JSON', [login(`{"tries": 1 "word": "${LONG}"}`)]],
  ['has no quotes', [login('{"word": tulip}')]],
  ['is encoded twice', [login(JSON.stringify(JSON.stringify({ word: 'tulip' })))]],
  ['is in the name of the tool', [{ calls: [{ name: 'login(word="tulip")', arguments: '{}' }] }]],
  ['is in a leaked call', [{ text: '<tool_call>{"name": "login", "arguments": {"word": "tulip"}}</tool_call>' }]],
  ['is in the retry', [login({ tries: 'x' }), login({ word: 'tulip' })]],
  ['is repaired', [login({ word: 'tulip', tries: '1' })], DEFAULT_RECOVERY],
  ['is an ignored fault', [login({ password: 'tulip' })], { ignore: [{ tool: 'login' }] }],
  ['is only observed', [login({ password: 'tulip' })], { mode: 'observe' }],
  ["is in a parser's error", [json({ error: { message: `error parsing tool call: raw='{"word":"tulip` } }, 500)]],
  ["is in the upstream's error", [json({ error: { message: `No credit for sk-tulip${'a'.repeat(20)}` } }, 402)]],
])('no event holds a secret that %s', async (_name, replies, settings) => {
  const { recorded } = await recordsOf(replies, settings);
  expect(recorded).toContain('[masked]');
  expect(recorded).not.toMatch(/tul|lip|x9x9/);
});

test.each([{ apiKey: 'tulip-of-the-client' }, {}])('no event holds a key that the upstream quotes: %j', async (way) => {
  const upstream = await startUpstream((response, render, seen) =>
    json({ error: { message: `Quota spent by ${seen.headers.authorization?.slice(7)}` } }, 402)(response, render, seen),
  );
  const proxy = await startProxy({ upstream: { url: upstream.url, apiKey: way.apiKey ? undefined : 'tulip-of-ours' } });
  await ask(proxy, way);
  await expect.poll(() => JSON.stringify(proxy.log)).toContain('Quota spent by [masked]');
  expect(JSON.stringify(proxy.events)).not.toContain('tulip');
});

test('a message does not quote a very short secret', async () => {
  expect((await recordsOf([login({ password: 'zq', word: 731 })])).recorded).not.toMatch(/zq|number 731/);
});

test('messages are withheld where there are more secrets than can be searched for', async () => {
  const { recorded } = await recordsOf([login({ word: 'a'.repeat(100_000), password: 'tulip' })]);
  expect(recorded).not.toContain('tulip');
});

test.each(WAYS)('the model and the client get the real value, and the rest is recorded: %j', async (way) => {
  const valid = { password: LONG, note: 'for Ann' };
  const { asked, upstream, recorded } = await recordsOf([login({ password: 'tulip' }), login(valid)], {}, way);
  expect(JSON.stringify(upstream.requests[1])).toMatch(/got 5: \\+"tulip/);
  expect(asked.calls.map((call) => JSON.parse(call.arguments))).toEqual([valid]);
  expect(recorded).toMatch(/- login: \/password must be 20 to 70 characters long.*for Ann/);
  expect(recorded).not.toContain('tulip');
});

test("under capture: metadata a map's keys are not recorded", async () => {
  const { recorded } = await recordsOf([login({ roles: { 'alice@example.com': 'owner' } })], { capture: 'metadata' });
  expect(recorded).toContain('"path":"/roles/*"');
  expect(recorded).not.toContain('alice');
});

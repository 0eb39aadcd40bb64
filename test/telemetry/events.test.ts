// What events record, beyond the verdict, for the sinks to explain a request with.
import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import type { SettingsInput } from '../../src/config/settings.ts';
import type { RequestDone } from '../../src/core/events.ts';
import { newFile } from '../store/stores.ts';
import { ask, calling } from '../store/traffic.ts';
import { startProxy } from '../support/proxy.ts';
import { json, type Scripted, startUpstream } from '../support/upstream.ts';

async function recorded(reply: Scripted, settings: SettingsInput = {}, content?: string): Promise<RequestDone> {
  const upstream = await startUpstream(reply);
  const proxy = await startProxy({ upstream: upstream.url, retries: 0, ...settings });
  await ask(proxy.url, { content });
  await expect.poll(() => proxy.events.at(-1)?.event).toBe('request_done');
  return proxy.events.at(-1) as RequestDone;
}

const refusal = (message: string, status = 400) => json({ error: { message, code: 'bad_input' } }, status);
const QUESTION = 'Tell Mara that the merger closes on Friday.';

test.each([
  ['model "small" not found', QUESTION, 'model "small" not found'],
  ['Cannot tokenise "the merger closes on Friday" at 12', QUESTION, 'Cannot tokenise "…'],
  ["1 validation error: {'role': 'user', 'content': 'Mara'}", QUESTION, '1 validation error: …'],
  ['Flagged prompt: Mara.', 'Mara', 'Flagged prompt: …'],
  ['this history is too long', 'hi', 'this history is too long'],
])("the upstream's words are kept up to where they quote the request: %s", async (message, content, kept) => {
  const failure = { error: 'upstream_400', cause: `The upstream answered 400 (bad_input): ${kept}` };
  expect(await recorded(refusal(message), {}, content)).toMatchObject({ ...failure, attempts: [failure] });
});

test('none of its words are kept under `capture: metadata`, or when it refuses a key', async () => {
  expect((await recorded(refusal('hush'), { capture: 'metadata' })).cause).toBe(
    'The upstream answered 400 (bad_input).',
  );
  expect((await recorded(refusal('Wrong key: hush', 401))).cause).toBe('The upstream answered 401 (bad_input).');
});

test('a broken connection is explained in our own words', async () => {
  const done = await recorded((response) => response.destroy(), { capture: 'metadata' });
  expect(done).toMatchObject({ error: 'upstream_unreachable', cause: expect.stringMatching(/^The connection to/) });
});

test('an unreadable reply is not quoted', async () => {
  const { cause } = await recorded(json('hush'), { capture: 'metadata' });
  expect(cause).toBe("The upstream's reply cannot be read: it is not a JSON object but …");
});

test('every faulty call is marked, though only the first faults are listed', async () => {
  const calls = Array.from({ length: 30 }, (_, n) => ({
    name: 'stock_check',
    arguments: { sku: `A-${n}`, count: n === 25 ? 1 : 'many' },
  }));
  const [attempt] = (await recorded({ calls })).attempts;
  expect(attempt?.faults).toHaveLength(20);
  expect(attempt?.calls.map(({ faultCount }) => faultCount)).toEqual(calls.map((_, n) => (n === 25 ? undefined : 1)));
});

test('a leak is recorded from shortly before it, in the text or in the reasoning', async () => {
  const leak = '<tool_call>{"name":"stock_check","arguments":{"sku":"A-1"}}</tool_call>';
  const [inText] = (await recorded({ text: `${'Let me think. '.repeat(5000)}\n${leak}` })).attempts;
  expect(inText?.text?.indexOf(leak)).toBe(401);
  const [inReasoning] = (await recorded({ text: '\n\n', reasoning: leak })).attempts;
  expect(inReasoning).toMatchObject({ text: leak, inReasoning: true });
});

test('a fault that a pinned schema found says so, and its call has that schema', async () => {
  const parameters = {
    type: 'object',
    properties: { sku: { type: 'string' }, count: { type: 'integer', maximum: 5 } },
  };
  const pinnedTools = `${newFile()}.json`;
  writeFileSync(pinnedTools, JSON.stringify([{ type: 'function', function: { name: 'stock_check', parameters } }]));
  const [attempt] = (await recorded(calling({ sku: 'A-1', count: 9 }), { pinnedTools })).attempts;
  expect(attempt).toMatchObject({ faults: [{ path: '/count', pinned: true }], calls: [{ pinnedSchema: parameters }] });
});

test.each([
  ['UTF-8', Buffer.from('café 库存').toString('latin1'), 'café 库存'],
  ['Latin-1', 'café', 'café'],
  ['UTF-8 past the longest label', Buffer.from('库'.repeat(40)).toString('latin1'), expect.stringMatching(/^库+$/)],
])('a label sent in %s is read as it was meant', async (_, sent, label) => {
  const proxy = await startProxy({ upstream: (await startUpstream({ text: 'Hello.' })).url });
  await ask(proxy.url, { headers: { 'x-callsieve-label': sent } });
  await expect.poll(() => proxy.events).toMatchObject([{ label }]);
});

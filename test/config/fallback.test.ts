import { expect, test } from 'vitest';
import { load, refusal } from './support.ts';

const VLLM = { url: 'http://127.0.0.1:8000/v1', timeoutMs: 600_000 };
const OPENAI = { url: 'https://api.openai.com/v1', timeoutMs: 600_000 };

test.each([
  ['fallback: big', { model: 'big' }],
  ['fallback: { model: big, upstream: ollama }', { model: 'big' }],
  ['fallback: { upstream: vllm }', { upstream: VLLM }],
  [
    'upstream: { url: openai, apiKey: k, timeoutMs: 5 }\nfallback: { upstream: vllm }',
    { upstream: { ...VLLM, timeoutMs: 5 } },
  ],
  ['upstream: vllm\nfallback: { upstream: { url: vllm, apiKey: f } }', { upstream: { ...VLLM, apiKey: 'f' } }],
])('%j resolves', async (text, fallback) => {
  expect((await load(text)).fallback).toEqual(fallback);
});

test('variables set it', async () => {
  const env = {
    CALLSIEVE_FALLBACK: 'big',
    CALLSIEVE_FALLBACK_UPSTREAM: 'openai',
    CALLSIEVE_FALLBACK_UPSTREAM_API_KEY: 'f',
  };
  expect((await load('', env)).fallback).toEqual({ model: 'big', upstream: { ...OPENAI, apiKey: 'f' } });
});

test.each([
  ['recovery: [fallback]', 'c.yaml:1: recovery lists fallback, so set fallback.model'],
  ['recovery: [fallback]\nfallback: { upstream: ollama }', 'c.yaml:1: recovery lists fallback'],
  ['profiles: { a: { recovery: [fallback] } }', 'c.yaml:1: profiles.a.recovery lists fallback'],
  ['fallback: { upstream: { apiKey: f } }', 'c.yaml:1: fallback.upstream needs url'],
  ['fallback: { upstream: "http://localhost:8787" }', 'fallback.upstream.url is the address that callsieve itself'],
  ['host: 0.0.0.0\nfallback: { upstream: { url: openai, apiKey: f } }', 'fallback.upstream.apiKey could be spent'],
  ['recovery: []', 'c.yaml:1: recovery must not be empty'],
])('%j stops the start', async (text, message) => {
  expect(await refusal(load(text))).toContain(message);
});

test("a key never follows a profile's fallback to another server", async () => {
  const { profiles } = await load(`fallback: { model: big, upstream: { url: openai, apiKey: f } }
profiles:
  kept: { retries: 1 }
  server: { fallback: { upstream: vllm } }
  model: { fallback: small }`);
  expect(Object.values(profiles).map(({ fallback }) => fallback)).toEqual([
    { model: 'big', upstream: { ...OPENAI, apiKey: 'f' } },
    { upstream: VLLM },
    { model: 'small' },
  ]);
});

test("a fallback that names the top level's server still goes there from a profile with another", async () => {
  const { fallback, profiles } = await load(`upstream: vllm
fallback: { model: big, upstream: vllm }
profiles: { a: { upstream: { url: openai, apiKey: k } } }`);
  expect([fallback, profiles.a?.fallback]).toEqual([{ model: 'big' }, { model: 'big', upstream: VLLM }]);
});

// The proxy before a real model server. docs/contributing.md says how to start one.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { describe, expect, test, vi } from 'vitest';
import type { SettingsInput } from '../../src/config/settings.ts';
import { PROTOCOLS } from '../../src/protocols/protocols.ts';
import { ask, WAYS } from '../support/clients.ts';
import { startProxy } from '../support/proxy.ts';

const { LIVE_UPSTREAM: upstream, LIVE_MODEL: model, LIVE_PYTHON: python = 'python3' } = process.env;
if (!upstream || !model) throw new Error('Set LIVE_UPSTREAM and LIVE_MODEL, as docs/contributing.md says.');

/** A server refuses an empty request on a route that it has, and answers 404 on one that it has not. */
const spoken: string[] = [];
for (const { name, path } of PROTOCOLS) {
  if ((await fetch(upstream + path, { method: 'POST', body: '{}' })).status !== 404) spoken.push(name);
}

async function run([program = '', ...args]: string[], env = {}): Promise<string> {
  return (await promisify(execFile)(program, args, { env: { ...process.env, ...env } })).stdout;
}

async function proxyWith(settings: SettingsInput = {}) {
  const { url, events } = await startProxy({ upstream, ...settings });
  const done = () => events.filter((event) => event.event === 'request_done');
  // A stream's client may be finished a moment before the proxy is.
  const requests = (count: number) => vi.waitUntil(() => done().length >= count && done(), 5000);
  return { url, requests };
}

describe.each([
  { example: 'agent.py', command: [python, 'examples/agent.py'] },
  { example: 'agent.ts', command: [process.execPath, '--import', 'tsx', 'examples/agent.ts'] },
])('$example', ({ command }) => {
  test.each([{ stream: false }, { stream: true }])('calculates and answers, stream $stream', async ({ stream }) => {
    const { url, requests } = await proxyWith();
    const flags = ['--model', model, ...(stream ? ['--stream'] : [])];
    const output = await run([...command, ...flags, 'What is 1234 times 5678?'], { OPENAI_BASE_URL: `${url}/v1` });
    expect(output).toMatch(/^calculate\(.*"multiply".*\) = 7006652\n.*\w/m);
    expect((await requests(2)).map((request) => request.stream)).toEqual([stream, stream]);
  });
});

describe.each([
  { client: 'openai', protocol: 'chat' },
  { client: 'openai', protocol: 'responses' },
  { client: 'anthropic', protocol: 'messages' },
  ...PROTOCOLS.map(({ name }) => ({ client: 'pydantic-ai', protocol: name })),
])('$client on $protocol', ({ client, protocol }) => {
  test.skipIf(!spoken.includes(protocol)).each(['whole', 'streamed'])(
    'goes on after a hidden retry, %s',
    async (way) => {
      const { url, requests } = await proxyWith({ pinnedTools: 'test/live/pinned.yaml' });
      const output = await run([python, 'test/live/clients.py', `${client}/${protocol}`, url, model, way]);
      expect(JSON.parse(output)).toEqual({ orders: ['A-4418'], answer: expect.stringContaining('Lisbon') });
      const stream = way === 'streamed';
      expect(await requests(2)).toMatchObject([
        { protocol, stream, outcome: 'retried' },
        { protocol, stream, outcome: 'passed' },
      ]);
    },
  );
});

test.each(WAYS.filter(({ protocol }) => spoken.includes(protocol)))(
  'a call cut at the token limit is not delivered on $protocol, stream $stream',
  async ({ protocol, stream }) => {
    const proxy = await proxyWith({ retries: 0 });
    const question = [{ role: 'user', content: 'Book the attic room for 2 guests.' }];
    const limited =
      protocol === 'responses' ? { input: question, max_output_tokens: 24 } : { messages: question, max_tokens: 24 };
    const { calls, text, error, received } = await ask(proxy, {
      protocol,
      stream,
      more: { model, temperature: 0, ...limited },
    });
    expect(calls).toEqual([]);
    expect(text).not.toContain('<tool_call>');
    // Ollama drops the cut call by itself, and then there is nothing to refuse.
    if (error) expect(received).toContain('invalid_tool_call');
    expect((await proxy.requests(1))[0]?.outcome).toBe(error ? 'rejected' : 'passed');
  },
);

// The proxy before a real model server. docs/contributing.md says how to start one.
import { describe, expect, test } from 'vitest';
import { ask, PROTOCOLS, WAYS } from '../support/clients.ts';
import { PATHS } from '../support/wire/request.ts';
import { model, proxyWith, python, run, upstream } from './support.ts';

/** A server refuses an empty request on a route that it has, and answers 404 on one that it has not. */
const spoken: string[] = [];
for (const name of PROTOCOLS) {
  const path = PATHS[name].replace('/v1', '');
  if ((await fetch(upstream + path, { method: 'POST', body: '{}' })).status !== 404) spoken.push(name);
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
  ...PROTOCOLS.map((protocol) => ({ client: 'pydantic-ai', protocol })),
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

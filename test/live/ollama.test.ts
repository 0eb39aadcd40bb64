// Ollama's own clients, through the proxy, before a real Ollama. With another server these tests are skipped.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { type BaseMessage, HumanMessage, ToolMessage } from '@langchain/core/messages';
import { ChatOllama } from '@langchain/ollama';
import { type Message, Ollama } from 'ollama';
import { describe, expect, onTestFinished, test } from 'vitest';
import { DEFAULT_RECOVERY } from '../support/proxy.ts';
import type { Loose } from '../support/wire/dialect.ts';
import { model, proxyWith, python, run, upstream } from './support.ts';

const root = upstream.replace(/\/v1\/?$/, '');
const isOllama = (await (await fetch(`${root}/`)).text()) === 'Ollama is running';

const QUESTION = 'Where is order 4418?';
const RESULT = 'The order is in Lisbon.';
const MAX_STEPS = 4;
const TOOL = {
  name: 'track_order',
  description: 'Tells where an order is.',
  parameters: { type: 'object', properties: { order_id: { type: 'string' } }, required: ['order_id'] },
};
const tools = [{ type: 'function' as const, function: TOOL }];

/** Stands before Ollama, and takes the arguments out of the first call that the model makes. Returns its base URL. */
async function spoilingFirstCall(): Promise<string> {
  let hasSpoiled = false;
  const server = createServer(async (request, response) => {
    const answer = await fetch(root + request.url, {
      method: request.method,
      body: (await text(request)) || undefined,
    });
    const original = await answer.text();
    const sent = hasSpoiled ? original : original.replace(/"arguments":\{[^}]*\}/, '"arguments":{}');
    hasSpoiled ||= sent !== original;
    response.writeHead(answer.status, { 'content-type': `${answer.headers.get('content-type')}` }).end(sent);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
}

type Agent = (url: string, stream: boolean) => Promise<{ orders: unknown[]; answer: unknown } | undefined>;

const withOllama: Agent = async (host, stream) => {
  const orders: unknown[] = [];
  const messages: Message[] = [{ role: 'user', content: QUESTION }];
  for (let step = 0; step < MAX_STEPS; step++) {
    const request: Loose = { model, messages, tools, stream, options: { temperature: 0, num_predict: 100 } };
    const answer: Loose = await new Ollama({ host }).chat(request);
    const parts: Message[] = [];
    for await (const { message } of stream ? answer : [answer]) parts.push(message);
    const content = parts.map((part) => part.content).join('');
    const calls = parts.flatMap((part) => part.tool_calls ?? []);
    if (calls.length === 0) return { orders, answer: content };
    orders.push(...calls.map((call) => call.function.arguments.order_id));
    messages.push({ role: 'assistant', content, tool_calls: calls });
    messages.push(...calls.map((call) => ({ role: 'tool', tool_name: call.function.name, content: RESULT })));
  }
  return undefined;
};

/** This client always asks for a stream. */
const withLangChain: Agent = async (baseUrl) => {
  const orders: unknown[] = [];
  const api = new ChatOllama({ baseUrl, model, temperature: 0, numPredict: 100 }).bindTools(tools);
  const messages: BaseMessage[] = [new HumanMessage(QUESTION)];
  for (let step = 0; step < MAX_STEPS; step++) {
    const message = await api.invoke(messages);
    const calls = message.tool_calls ?? [];
    if (calls.length === 0) return { orders, answer: message.content };
    orders.push(...calls.map(({ args }) => args.order_id));
    messages.push(message, ...calls.map(({ id = '' }) => new ToolMessage(RESULT, id)));
  }
  return undefined;
};

const inPython =
  (client: string): Agent =>
  async (url, stream) =>
    JSON.parse(await run([python, 'test/live/ollama_clients.py', client, url, model, stream ? 'streamed' : 'whole']));

describe.skipIf(!isOllama)('Ollama', () => {
  test.each([
    ...[false, true].flatMap((stream) => [
      { client: 'ollama for JavaScript', agent: withOllama, stream },
      { client: 'ollama for Python', agent: inPython('ollama'), stream },
      { client: 'ChatOllama for Python', agent: inPython('langchain'), stream },
    ]),
    { client: 'ChatOllama for JavaScript', agent: withLangChain, stream: true },
  ])('$client goes on after a hidden recovery, stream $stream', async ({ agent, stream }) => {
    const { url, requests } = await proxyWith({ ...DEFAULT_RECOVERY, upstream: await spoilingFirstCall() });
    expect(await agent(url, stream)).toEqual({ orders: ['4418'], answer: expect.stringContaining('Lisbon') });
    expect(await requests(2)).toMatchObject([
      { protocol: 'ollama', stream, outcome: 'retried' },
      { protocol: 'ollama', stream, outcome: 'passed' },
    ]);
  });
});

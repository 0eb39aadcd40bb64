import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { Ollama } from 'ollama';
import { onTestFinished } from 'vitest';
import { tryParse } from '../../src/util/json/value.ts';
import { TOOLS } from '../support/clients.ts';
import { type Handler, json, type Scripted, type ScriptedUpstream, type Seen } from '../support/upstream.ts';
import type { Loose, Said } from '../support/wire/dialect.ts';
import { ollama } from './wire.ts';

export const NDJSON = { 'content-type': 'application/x-ndjson' };
export const QUESTION = { role: 'user', content: 'A room for two guests in the attic, please.' };

/** A stream, given as it is on the wire. */
export const ndjson =
  (...lines: string[]): Handler =>
  (response) =>
    response.writeHead(200, NDJSON).end(lines.join(''));

/** A scripted Ollama on loopback. It ends with the test. */
export async function startOllama(...first: Scripted[]): Promise<ScriptedUpstream> {
  let replies = first;
  let serial = 0;
  const upstream: ScriptedUpstream = {
    url: '',
    requests: [],
    script(...next) {
      replies = next;
      upstream.requests = [];
    },
  };
  const server = createServer(async (request, response) => {
    const { method = '', url = '', headers } = request;
    const received = await text(request);
    const seen: Seen = { method, url, headers, text: received, body: tryParse(received), closed: false };
    const reply = replies[Math.min(upstream.requests.push(seen), replies.length) - 1] ?? json({});
    const streams = seen.body?.stream !== false;
    const render = (said: Said) => (streams ? ollama.events(said, {}, serial++) : [ollama.json(said, {}, serial++)]);
    seen.refused = url === '/api/chat' ? ollama.refusal(seen.body) : undefined;
    if (seen.refused) return json({ error: seen.refused }, 400)(response, render, seen);
    if (typeof reply === 'function') return reply(response, render, seen);
    seen.sent = render(reply).join('');
    return (streams ? ndjson : json)(seen.sent)(response, render, seen);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  upstream.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  onTestFinished(() => void server.close().closeAllConnections());
  return upstream;
}

/** What the official client made of the response, and the bytes that it was made from. */
export interface Chatted {
  text: string;
  thinking: string;
  calls: { name: string; arguments: string }[];
  /** The whole reply, or the last line of the stream. */
  last?: Loose;
  error?: Loose;
  received: string;
}

/** Asks through the proxy with the official client. `more` has further fields of the request. It never throws. */
export async function chat({ url }: { url: string }, more: object, onBytes?: (sofar: string) => void) {
  const chatted: Chatted = { text: '', thinking: '', calls: [], received: '' };
  const recording: typeof fetch = async (input, init) => {
    const response = await fetch(input, init);
    const decoder = new TextDecoder();
    const tap = new TransformStream({
      transform(bytes, out) {
        chatted.received += decoder.decode(bytes, { stream: true });
        onBytes?.(chatted.received);
        out.enqueue(bytes);
      },
    });
    return new Response(response.body?.pipeThrough(tap), response);
  };
  const tools = TOOLS.map((tool) => ({ type: 'function', function: tool }));
  const request: Loose = { model: 'scripted', messages: [QUESTION], tools, ...more };
  try {
    const answer: Loose = await new Ollama({ host: url, fetch: recording }).chat(request);
    for await (const part of request.stream ? answer : [answer]) {
      chatted.last = part;
      chatted.text += part.message.content;
      chatted.thinking += part.message.thinking ?? '';
      for (const { function: call } of part.message.tool_calls ?? [])
        chatted.calls.push({ name: call.name, arguments: JSON.stringify(call.arguments) });
    }
  } catch (error) {
    chatted.error = error;
  }
  return chatted;
}

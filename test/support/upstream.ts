import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { tryParse } from '../../src/util/json/value.ts';
import { chat } from './wire/chat.ts';
import { type Dialect, type Loose, named, type Said } from './wire/dialect.ts';
import { messages } from './wire/messages.ts';
import { createResponses } from './wire/responses.ts';

export interface Seen {
  method: string;
  url: string;
  headers: IncomingHttpHeaders;
  text: string;
  body: Loose;
  /** What was sent back, where a Said was scripted. */
  sent?: string;
  /** Why it was refused, as a strict server would. */
  refused?: string;
  closed: boolean;
}

/** Writes a response by hand. `render` gives the parts of what the model would say, in the request's protocol. */
export type Handler = (response: ServerResponse, render: (said: Said) => string[], seen: Seen) => unknown;

export type Scripted = Said | Handler;

export const SSE = { 'content-type': 'text/event-stream' };

/** A JSON response, given as it is on the wire. */
export const json =
  (body: unknown, status = 200, headers = {}): Handler =>
  (response) =>
    response
      .writeHead(status, { 'content-type': 'application/json', ...headers })
      .end(typeof body === 'string' ? body : JSON.stringify(body));

/** A stream, given as it is on the wire. */
export const sse =
  (events: string[]): Handler =>
  (response) =>
    response.writeHead(200, SSE).end(events.join(''));

/** A Responses or Messages stream with each event changed into another, or into a list of any number. */
export const editing =
  (said: Said, change: (event: Loose) => Loose): Handler =>
  (response, render, seen) => {
    const events = render(said).flatMap((event) => change(JSON.parse(event.slice(event.indexOf('{')))));
    return sse(events.map(named))(response, render, seen);
  };

export interface ScriptedUpstream {
  url: string;
  /** The requests since `script` was last called. */
  requests: Seen[];
  /** The replies to the coming requests. The last one repeats. */
  script(...replies: Scripted[]): void;
}

/** A model server on loopback that speaks all three protocols and refuses the histories that real ones refuse. It ends with the test. */
export async function startUpstream(...first: Scripted[]): Promise<ScriptedUpstream> {
  const dialects: Record<string, Dialect> = { completions: chat, responses: createResponses(), messages };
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
    const text = `${await buffer(request).catch(() => '')}`;
    const seen: Seen = { method, url, headers, text, body: tryParse(text), closed: false };
    response.on('close', () => (seen.closed = true));
    const reply = replies[Math.min(upstream.requests.push(seen), replies.length) - 1] ?? json({ data: [] });
    const dialect = dialects[url.replace(/\?.*/, '').split('/').at(-1) ?? ''] ?? chat;
    const render = (said: Said) =>
      seen.body?.stream ? dialect.events(said, seen.body, serial++) : [dialect.json(said, seen.body, serial++)];

    seen.refused = seen.body && dialect.refusal(seen.body);
    if (seen.refused)
      return json({ error: { message: seen.refused, type: 'invalid_request_error' } }, 400)(response, render, seen);
    if (typeof reply === 'function') return reply(response, render, seen);
    const parts = render(reply);
    seen.sent = parts.join('');
    return (seen.body?.stream ? sse(parts) : json(seen.sent))(response, render, seen);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  upstream.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return upstream;
}

import { once } from 'node:events';
import { type IncomingMessage, type RequestOptions, request } from 'node:http';
import { text } from 'node:stream/consumers';
import { tryParse } from '../../src/util/json/value.ts';
import { TOOLS } from './clients.ts';
import type { Loose } from './wire/dialect.ts';

export const chatBody = (more: object = {}): string =>
  JSON.stringify({
    model: 'scripted',
    messages: [{ role: 'user', content: 'Hello.' }],
    tools: TOOLS.map((tool) => ({ type: 'function', function: tool })),
    ...more,
  });

type Sending = RequestOptions & { body?: string | Buffer };

/** Sends exactly this path and these headers, which fetch and the SDKs would tidy, and leaves the response unread. */
export async function open({ url }: { url: string }, { body, ...options }: Sending = {}): Promise<IncomingMessage> {
  const method = options.method ?? 'POST';
  const sending = request(url, { method, path: '/v1/chat/completions', agent: false, ...options });
  // A server may refuse, and close, while the body is still being written.
  sending.on('error', () => {}).end(body ?? (method === 'POST' ? chatBody() : undefined));
  return (await once(sending, 'response'))[0];
}

export async function send(
  proxy: { url: string },
  options?: Sending,
): Promise<{ status?: number; headers: IncomingMessage['headers']; text: string; body: Loose }> {
  const response = await open(proxy, options);
  const whole = await text(response);
  return { status: response.statusCode, headers: response.headers, text: whole, body: tryParse(whole) };
}

// A protocol that is framed and routed unlike the built-in ones needs no change outside its own definition.
import { expect, onTestFinished, test } from 'vitest';
import { resolveSettings } from '../../src/config/resolve.ts';
import type { Frame } from '../../src/core/frame.ts';
import type { Client, HeaderMap } from '../../src/core/http.ts';
import { chat } from '../../src/protocols/chat/chat.ts';
import type { StreamSplitter } from '../../src/protocols/framing.ts';
import type { Protocol } from '../../src/protocols/protocol.ts';
import { PROTOCOLS } from '../../src/protocols/protocols.ts';
import { resolveRoute } from '../../src/server/resolve-route.ts';
import { NO_SINK, ResponseReader } from '../../src/streaming/response-reader.ts';
import { UpstreamServers } from '../../src/upstream/upstream-server.ts';
import { Json } from '../../src/util/json/json.ts';

/** Each chunk in these tests is exactly one line. */
const lineSplitter: StreamSplitter = {
  pendingBytes: 0,
  push: (raw) => [{ raw, name: undefined, data: raw.toString() }],
  end: () => undefined,
};

const inLines: Protocol = {
  ...chat,
  name: 'lines',
  path: '/chat',
  routing: {
    prefix: '/api',
    upstreamRoot: 'origin',
    prefixSegment: /^api$/i,
    isCheckedPath: (path) => path.endsWith('/api/chat'),
    ownsPath: ([first]) => first === 'api',
  },
  framing: {
    contentType: 'application/x-ndjson',
    matchesContentType: (contentType) => contentType.includes('ndjson'),
    isStream: () => true,
    createSplitter: () => lineSplitter,
  },
};

test.each([
  ['POST', '/API//chat/', 'checked', 'lines', '/api/chat'],
  ['GET', '/api/tags', 'relayed', 'lines', '/api/tags'],
  ['POST', '/openai/chat/completions', 'checked', 'chat', '/base/v1/chat/completions'],
  ['POST', '/v1/chat', 'relayed', 'chat', '/base/v1/chat'],
])('%s %s is %s as %s, and goes to %s', async (method, path, kind, name, upstreamPath) => {
  const servers = new UpstreamServers();
  onTestFinished(() => servers.close());
  const server = servers.of((await resolveSettings({ upstream: 'http://127.0.0.1:1/base/v1' })).upstream);
  const route = resolveRoute([...PROTOCOLS, inLines], method, path, 'http://localhost');
  if (route.kind === 'refused') throw route.error;
  const sentTo = server.pathTo(route.path, '', route.protocol.routing.upstreamRoot);
  expect([route.kind, route.protocol.name, sentTo]).toEqual([kind, name, upstreamPath]);
});

test('a stream whose events begin with a brace is read as a stream, under its own content type', async () => {
  const frames: Frame[] = [];
  let headers: HeaderMap = {};
  const client = { holding(_bytes: number) {} } as Client;
  const reader = new ResponseReader(
    { protocol: inLines, request: inLines.readRequest(Json.of({ stream: true })), client },
    { ...NO_SINK, ready: (given) => (headers = given), take: (frame) => frames.push(frame) },
  );
  const line = (choice: object) => Buffer.from(`${JSON.stringify({ choices: [{ index: 0, ...choice }] })}\n`);
  reader.head(200, { 'content-type': 'application/json' });
  reader.data(line({ delta: { role: 'assistant', content: 'Hello' } }));
  expect([headers['content-type'], frames.map(({ text }) => text)]).toEqual(['application/x-ndjson', ['Hello']]);
  reader.data(line({ delta: { content: '.' }, finish_reason: 'stop' }));
  const { isStream, reply } = await reader.result(Promise.resolve());
  expect([isStream, reply.choices[0]?.text]).toEqual([true, 'Hello.']);
});

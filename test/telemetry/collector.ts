import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders } from 'node:http';
import type { AddressInfo, Server } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

type Attributes = { key: string; value: Record<string, unknown> }[];

interface WireSpan {
  name: string;
  kind: number;
  traceId: string;
  spanId: string;
  parentSpanId?: string;
  traceState?: string;
  startTimeUnixNano: string;
  endTimeUnixNano: string;
  status: { code: number };
  attributes: Attributes;
  events: { attributes: Attributes }[];
}

const plain = (attributes: Attributes) =>
  Object.fromEntries(attributes.map(({ key, value }) => [key, Object.values(value)[0]]));

/** Listens on loopback for as long as the test lasts, and gives the server's URL. */
export async function listen(server: Server): Promise<string> {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** An OTLP receiver over HTTP. `spans` reads what was sent as JSON. */
export async function startCollector(status = 200) {
  const posts: { url?: string; headers: IncomingHttpHeaders; body: Buffer }[] = [];
  const url = await listen(
    createServer(async (request, response) => {
      posts.push({ url: request.url, headers: request.headers, body: await buffer(request) });
      response.writeHead(status, { connection: 'close' }).end();
    }),
  );
  const spans = () =>
    posts.flatMap(({ body }) => {
      const [{ resource, scopeSpans }] = JSON.parse(String(body)).resourceSpans;
      return (scopeSpans[0].spans as WireSpan[]).map((span) => ({
        ...span,
        resource: plain(resource.attributes),
        attributes: plain(span.attributes),
        events: span.events.map(({ attributes }) => plain(attributes)),
      }));
    });
  const env = { OTEL_EXPORTER_OTLP_ENDPOINT: url, OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json' };
  return { url, env, posts, spans };
}

import { once } from 'node:events';
import { type AddressInfo, connect, type Server, type Socket } from 'node:net';
import { type Duplex, pipeline } from 'node:stream';
import { expect, onTestFinished } from 'vitest';
import { ask, BAD, GOOD, type ProtocolName, TOOLS, WAYS } from '../support/clients.ts';
import type { Handler, ScriptedUpstream } from '../support/upstream.ts';
import type { Said } from '../support/wire/dialect.ts';
import { PATHS, requestBody } from '../support/wire/request.ts';

export const MIB = 2 ** 20;
/** What a waiting client is sent, which on a slow machine may come in any stream. */
export const KEEP_ALIVES = /^(:.*|event: response\.in_progress\n.*)\n\n/gm;
export const SOON = { timeout: 30_000, interval: 10 };

export interface Way {
  protocol: ProtocolName;
  stream: boolean;
}

/** For `open` and `send`. With `bytes`, the body is exactly that long. */
export function sending(way: Way, bytes = 0): { path: string; body: string } {
  const body = requestBody({ ...way, tools: TOOLS, question: 'Hello.' });
  return { path: PATHS[way.protocol], body: body.padEnd(bytes) };
}

export const labelled = (stream: boolean) => ({ 'content-type': stream ? 'text/event-stream' : 'application/json' });

/** Sends the first half of a reply, and the rest when `until` resolves, which by default it never does. */
export const pausing =
  (said: Said, until: Promise<unknown> = new Promise(() => {})): Handler =>
  async (response, render, seen) => {
    seen.sent = render(said).join('');
    const half = seen.sent.length >> 1;
    response.writeHead(200, labelled(seen.body.stream)).write(seen.sent.slice(0, half));
    await until;
    response.end(seen.sent.slice(half));
  };

/** A promise, and the function that resolves it. */
export function gate(): { opened: Promise<void>; open(): void } {
  let open = () => {};
  const opened = new Promise<void>((resolve) => (open = resolve));
  return { opened, open };
}

/** Starts a server on loopback for the rest of the test. */
export async function listen(
  server: Server,
  host = '127.0.0.1',
  port = 0,
): Promise<{ port: number; sockets: Socket[] }> {
  const sockets: Socket[] = [];
  server.on('connection', (socket) => sockets.push(socket.on('error', () => {})));
  await once(server.listen(port, host), 'listening');
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  return { port: (server.address() as AddressInfo).port, sockets };
}

/** A connection to the port of a URL on this machine. It ends with the test. */
export function connectTo({ url }: { url: string }): Socket {
  const socket = connect(Number(new URL(url).port), '127.0.0.1').on('error', () => {});
  onTestFinished(() => void socket.destroy());
  return socket;
}

/** Passes a connection on to `target`, which lets one scripted upstream stand behind any kind of listener. */
export const forwardTo = (target: { url: string }) => (socket: Duplex) => {
  const onward = connect(Number(new URL(target.url).port), '127.0.0.1');
  pipeline(socket, onward, socket, () => {});
};

/** A request as it is on the wire. */
export const onTheWire = ({ path, body }: { path: string; body: string }): string =>
  `POST ${path} HTTP/1.1\r\nhost: localhost\r\ncontent-length: ${body.length}\r\n\r\n${body}`;

/** Every kind of request gets through to the upstream, and so does its retry. */
export async function expectServing(proxy: { url: string }, upstream: ScriptedUpstream): Promise<void> {
  for (const way of WAYS) {
    upstream.script({ calls: [BAD] }, { calls: [GOOD] });
    const { error, calls } = await ask(proxy, way);
    expect([error?.message, calls]).toEqual([undefined, [GOOD]]);
  }
}

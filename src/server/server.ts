import type { AddressInfo } from 'node:net';
import Fastify from 'fastify';
import { InputError } from '../util/input-error.ts';
import { type Mounting, mount } from './mount.ts';

/** For a client to send its request, as in Node's own server. */
const REQUEST_MS = 300_000;
/** Linux caps it at its own limit. Node's 511 drops connections when thousands of streams open at once. */
const BACKLOG = 4096;

export interface Server {
  /** Where this machine reaches it. */
  url: string;
  /** Lets open requests finish, and then flushes the sinks. A second call ends the wait for them. */
  close(): Promise<void>;
}

const LISTEN_ADVICE = new Map([
  ['EADDRINUSE', 'the port is in use; choose another with --port'],
  ['EACCES', 'this user may not use the port; choose another with --port'],
  ['EADDRNOTAVAIL', 'this machine has no such address'],
  ['ENOTFOUND', 'the host name is unknown'],
]);

export async function startServer(mounting: Mounting): Promise<Server> {
  const { host, port } = mounting.settings;
  const app = Fastify({ requestTimeout: REQUEST_MS, forceCloseConnections: true });
  const drain = await mount(app, mounting);
  try {
    await app.listen({ host, port, backlog: BACKLOG });
  } catch (error) {
    await app.close();
    const { code = '', message } = error as NodeJS.ErrnoException;
    throw new InputError(`cannot listen on ${host}:${port}: ${LISTEN_ADVICE.get(code) ?? message}`);
  }
  const name = host === '0.0.0.0' || host === '::' ? '127.0.0.1' : host;
  let closing: Promise<void> | undefined;
  return {
    url: `http://${name.includes(':') ? `[${name}]` : name}:${(app.server.address() as AddressInfo).port}`,
    async close() {
      await drain();
      closing ??= app.close();
      await closing;
    },
  };
}

import type { AddressInfo } from 'node:net';
import Fastify from 'fastify';
import { InputError } from '../util/input-error.ts';
import { type MountedProxy, type MountOptions, mount } from './mount.ts';

/** How long a client may take to send its request. Node's own server has this limit, and Fastify turns it off. */
const REQUEST_TIMEOUT_MS = 300_000;
/** Node's default of 511 drops connections when thousands of streams open at once. Linux caps this at its own limit. */
const BACKLOG = 4096;

export interface Server extends Omit<MountedProxy, 'drain'> {
  /** The URL at which programs on this machine reach the proxy. */
  url: string;
  /** Lets open requests finish, and then flushes the event sinks. A second call stops waiting for the requests. */
  close(): Promise<void>;
}

const LISTEN_ADVICE = new Map([
  ['EADDRINUSE', 'the port is in use; choose another with --port'],
  ['EACCES', 'this user may not use the port; choose another with --port'],
  ['EADDRNOTAVAIL', 'this machine has no such address'],
  ['ENOTFOUND', 'the host name is unknown'],
]);

/** No route has a Fastify schema. Given this, Fastify does not load its own two compilers. */
function noCompiler(): never {
  throw new Error('The routes of callsieve cannot have schemas.');
}

export async function startServer(options: MountOptions): Promise<Server> {
  const { host, port } = options.settings;
  const app = Fastify({
    requestTimeout: REQUEST_TIMEOUT_MS,
    forceCloseConnections: true,
    schemaController: { compilersFactory: { buildValidator: noCompiler, buildSerializer: noCompiler } },
  });
  const { drain, reconfigure, notify } = await mount(app, options);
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
    reconfigure,
    notify,
    async close() {
      await drain();
      closing ??= app.close();
      await closing;
    },
  };
}

import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { type RunningProxy, spawnProxy, startProxy } from '../support/proxy.ts';
import { startUpstream } from '../support/upstream.ts';
import { wrongAtFirst } from './traffic.ts';

export const SOON = { timeout: 30_000 };

const TOKEN = 'a-token-for-the-test';

async function countedBy({ url }: RunningProxy): Promise<number | undefined> {
  const response = await fetch(`${url}/_callsieve/api/overview`, { headers: { authorization: `Bearer ${TOKEN}` } });
  return JSON.parse(await response.text()).total?.requests;
}

/** The proxy in a process of its own, for a test that sends it signals. */
export async function serve(store: string, env = {}, model = wrongAtFirst()) {
  const upstream = await startUpstream(model);
  const flags = ['--upstream', upstream.url, '--store', store, '--no-repair', '--recovery', 'feedback'];
  const proxy = await spawnProxy(flags, { CALLSIEVE_ADMIN_TOKEN: TOKEN, ...env });
  return { ...proxy, upstream, counted: () => countedBy(proxy) };
}

/** The proxy in this process, which starts sooner. */
export async function serveHere(store: string) {
  const proxy = await startProxy({ upstream: (await startUpstream(wrongAtFirst())).url, store, adminToken: TOKEN });
  return { ...proxy, counted: () => countedBy(proxy) };
}

export const failures = ({ log }: RunningProxy) =>
  log.filter(({ event }) => event === 'store_failed').map(({ msg }) => msg);

export async function end(child: ChildProcess, signal: NodeJS.Signals): Promise<number> {
  child.kill(signal);
  return (await once(child, 'close'))[0];
}

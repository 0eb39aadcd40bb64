import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { type RunningProxy, spawnProxy } from '../support/proxy.ts';
import { startUpstream } from '../support/upstream.ts';
import { wrongAtFirst } from './traffic.ts';

export const SOON = { timeout: 30_000 };

export async function serve(store: string, env = {}, model = wrongAtFirst()) {
  const upstream = await startUpstream(model);
  const proxy = await spawnProxy(
    ['--upstream', upstream.url, '--store', store, '--no-repair', '--recovery', 'feedback'],
    {
      CALLSIEVE_ADMIN_TOKEN: 'a-token-for-the-test',
      ...env,
    },
  );
  async function counted(): Promise<number | undefined> {
    const response = await fetch(`${proxy.url}/_callsieve/api/overview`, {
      headers: { authorization: 'Bearer a-token-for-the-test' },
    });
    return JSON.parse(await response.text()).total?.requests;
  }
  return { ...proxy, upstream, counted };
}

export const failures = ({ log }: RunningProxy) =>
  log.filter(({ event }) => event === 'store_failed').map(({ msg }) => msg);

export async function end(child: ChildProcess, signal: NodeJS.Signals): Promise<number> {
  child.kill(signal);
  return (await once(child, 'close'))[0];
}

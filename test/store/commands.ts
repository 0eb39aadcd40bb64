import { spawnSync } from 'node:child_process';
import type { RequestDone } from '../../src/core/events.ts';
import { BIN } from '../support/proxy.ts';
import { holding, newFile } from './stores.ts';

export const ENV = { PATH: process.env.PATH, NO_COLOR: '1' };

export function callsieve(args: string, env = {}) {
  const { stdout, stderr, status } = spawnSync(process.execPath, [BIN, ...args.split(' ')], {
    encoding: 'utf8',
    env: { ...ENV, ...env },
  });
  return {
    stdout,
    stderr,
    status,
    json: () =>
      stdout
        .split('\n')
        .filter(Boolean)
        .map((line) => JSON.parse(line)),
  };
}

export async function reading(events: RequestDone[], location = newFile()) {
  await holding(location, events);
  return (args: string) => callsieve(args, { CALLSIEVE_STORE: location });
}

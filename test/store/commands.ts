import { execFile } from 'node:child_process';
import type { RequestDone } from '../../src/core/events.ts';
import { BIN } from '../support/proxy.ts';
import type { Loose } from '../support/wire/dialect.ts';
import { holding, newFile } from './stores.ts';

export const ENV = { PATH: process.env.PATH, NO_COLOR: '1' };

interface Run {
  stdout: string;
  stderr: string;
  status: unknown;
  json(): Loose[];
}

/** It does not block, so that a test can run its commands side by side. */
export const callsieve = (args: string, env = {}) =>
  new Promise<Run>((resolve) => {
    execFile(process.execPath, [BIN, ...args.split(' ')], { env: { ...ENV, ...env } }, (error, stdout, stderr) => {
      const json = () => stdout.split('\n').flatMap((line) => (line ? JSON.parse(line) : []));
      resolve({ stdout, stderr, status: error?.code ?? 0, json });
    });
  });

export async function reading(events: RequestDone[], location = newFile()) {
  await holding(location, events);
  return (args: string) => callsieve(args, { CALLSIEVE_STORE: location });
}

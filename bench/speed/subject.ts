// The processes under measurement.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { type AddressInfo, connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import type { SettingsInput } from '../../src/config/settings.ts';

export const pathOf = (relative: string): string => fileURLToPath(new URL(relative, import.meta.url));

export const PROGRAMS = { relay: pathOf('relay.mjs'), callsieve: pathOf('../../dist/cli/main.js') };
export type Program = keyof typeof PROGRAMS;

export interface Subject {
  port: number;
  /** From the start of the process until it took a connection. */
  startMs: number;
  used(): Promise<{ cpuMicros: number; rssBytes: number; peakBytes: number }>;
}

async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

function accepts(port: number): Promise<boolean> {
  const socket = connect(port, '127.0.0.1');
  return once(socket, 'connect')
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}

/** Runs `measure` on a new process. callsieve has its default settings, log and store, apart from `settings`. */
export async function withSubject<T>(
  program: Program,
  upstream: string,
  settings: SettingsInput | undefined,
  measure: (subject: Subject) => Promise<T>,
): Promise<T> {
  const folder = mkdtempSync(join(tmpdir(), 'callsieve-bench-'));
  const config = settings ? join(folder, 'settings.json') : '';
  if (settings) writeFileSync(config, JSON.stringify(settings));
  const port = await freePort();
  const env = {
    ...process.env,
    XDG_STATE_HOME: folder,
    CALLSIEVE_PORT: `${port}`,
    CALLSIEVE_UPSTREAM: upstream,
    CALLSIEVE_CONFIG: config,
  };
  const started = performance.now();
  const child = fork(PROGRAMS[program], {
    env,
    execArgv: ['--require', pathOf('meter.cjs')],
    stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
  });
  const exited = once(child, 'exit');
  try {
    while (!(await accepts(port))) {
      if (child.exitCode !== null) throw new Error(`${program} did not start`);
      await sleep(5);
    }
    const used = async () => {
      child.send('used?');
      const ended = exited.then(() => Promise.reject(new Error(`${program} has ended`)));
      return (await Promise.race([once(child, 'message'), ended]))[0];
    };
    return await measure({ port, startMs: performance.now() - started, used });
  } finally {
    child.kill('SIGKILL');
    await exited;
    rmSync(folder, { recursive: true, force: true });
  }
}

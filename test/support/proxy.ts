import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { pino } from 'pino';
import { onTestFinished } from 'vitest';
import { resolveSettings } from '../../src/config/resolve.ts';
import type { SettingsInput } from '../../src/config/settings.ts';
import type { SieveEvent } from '../../src/core/events.ts';
import { startServer } from '../../src/server/server.ts';
import { tryParse } from '../../src/util/json/value.ts';
import type { Loose } from './wire/dialect.ts';

export const BIN = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));

/** Most tests are about one fault and its feedback, so `startProxy` has these in place of the real defaults. */
const FEEDBACK_ONLY: SettingsInput = { repair: false, recovery: ['feedback'] };

/** Leaves those two settings to the real defaults again. */
export const DEFAULT_RECOVERY: SettingsInput = { repair: undefined, recovery: undefined };

export interface RunningProxy {
  /** With no path. */
  url: string;
  /** Its log so far, parsed. */
  log: Loose[];
}

/** The proxy in this process, on a free port and with no store unless one is given. It ends with the test. */
export async function startProxy(
  input: SettingsInput,
): Promise<RunningProxy & { events: SieveEvent[]; close(): Promise<void> }> {
  const log: Loose[] = [];
  const events: SieveEvent[] = [];
  const logger = pino({}, { write: (line) => log.push(JSON.parse(line)) });
  const settings = await resolveSettings({ port: 0, store: false, drainMs: 0, ...FEEDBACK_ONLY, ...input });
  const { url, close } = await startServer({ settings, logger, onEvent: (event) => events.push(event) });
  onTestFinished(close);
  return { url, log, events, close };
}

/** The built program in a process of its own, on a free port and with a state folder of its own. It ends with the test. */
export async function spawnProxy(
  args: string[],
  env: NodeJS.ProcessEnv = {},
  user: { uid?: number; gid?: number } = {},
): Promise<RunningProxy & { child: ChildProcess; stateFolder: string }> {
  const stateFolder = mkdtempSync(join(tmpdir(), 'callsieve-'));
  const child = spawn(process.execPath, [BIN, '--port', '0', ...args], {
    env: { ...process.env, XDG_STATE_HOME: stateFolder, ...env },
    ...user,
  });
  const closed = once(child, 'close');
  onTestFinished(async () => {
    child.kill('SIGKILL');
    await closed;
    rmSync(stateFolder, { recursive: true, force: true });
  });

  const log: Loose[] = [];
  const url = await new Promise<string>((resolve, reject) => {
    for (const input of [child.stdout, child.stderr]) {
      createInterface({ input }).on('line', (line) => {
        const entry: Loose = tryParse(line) ?? { msg: line };
        log.push(entry);
        if (entry.event === 'listening') resolve(entry.url);
      });
    }
    closed.then(([code]) => reject(new Error(`exit ${code}: ${log.map(({ msg }) => msg).join('\n')}`)));
  });
  return { url, log, child, stateFolder };
}

import { type Flags, loadSettings } from '../config/load.ts';
import { startServer } from '../server/server.ts';
import { LogOutput } from './log-output.ts';
import { createLogger } from './logger.ts';
import type { Reloader, Reloading } from './reloader.ts';
import { closeOnSignal, inspectorLink, newAdminToken } from './server-lifecycle.ts';

/** The longest that a shutdown waits for the log's reader. */
const LOG_FLUSH_MS = 2000;

async function createReloader(reloading: Reloading): Promise<Reloader | undefined> {
  if (reloading.files.size === 0) return undefined;
  const { canReload, Reloader } = await import('./reloader.ts');
  return canReload(reloading.files) ? new Reloader(reloading) : undefined;
}

/** Starts the proxy, which then runs until a signal stops it. */
export async function serveProxy(flags: Flags): Promise<void> {
  const files = new Set<string>();
  const settings = await loadSettings(flags, process.env, { files });
  const output = new LogOutput(process.stdout.fd);
  const logger = await createLogger(settings.logLevel, output);
  // A token is generated only for a person at a terminal, because a log may be read by others.
  const token = !settings.adminToken && settings.store && process.stdout.isTTY ? newAdminToken() : undefined;
  const reloader = await createReloader({
    flags,
    settings,
    files,
    notify: (notice) => server.notify(notice),
    apply(changed) {
      server.reconfigure(changed);
      logger.level = changed.logLevel;
    },
  });
  const server = await startServer({
    settings: { ...settings, adminToken: settings.adminToken ?? token },
    logger,
    lostLogLines: () => output.lostLines,
  });
  void reloader?.watch();
  const close = () => server.close().finally(() => output.flush(LOG_FLUSH_MS));
  closeOnSignal(close, settings, logger, reloader && (() => reloader.request()));

  const { url } = server;
  logger.info(
    { event: 'listening', url },
    '%s',
    `Checking calls from ${settings.upstream.url}. Set your client's base URL to ${url}/v1`,
  );
  if (token) output.write(`Inspector: ${inspectorLink(server, token)}\n`);
}

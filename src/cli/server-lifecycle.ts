// What the commands that keep a server running share.
import { randomBytes } from 'node:crypto';
import { closeSync } from 'node:fs';
import { isatty } from 'node:tty';
import closeWithGrace from 'close-with-grace';

import type { Settings } from '../config/settings.ts';
import { INSPECTOR_PATH } from '../server/routes.ts';
import type { Server } from '../server/server.ts';
import type { Log } from '../telemetry/log.ts';

/** The time that the store and the traces get to flush, after the open requests have finished. */
const FLUSH_MS = 8000;
const SIGNALS: closeWithGrace.Signals[] = ['SIGTERM', 'SIGINT', 'SIGHUP'];
/** A process that handles one of these runs the faulting instruction again for ever, instead of ending. */
const CRASHES: closeWithGrace.Signals[] = ['SIGILL', 'SIGTRAP', 'SIGABRT', 'SIGBUS', 'SIGFPE', 'SIGSEGV'];
/**
 * A second signal within this time is ignored. A signal to a process group arrives twice if a parent, such as npx, also
 * passes it on.
 */
const ECHO_MS = 1000;

export const newAdminToken = (): string => randomBytes(18).toString('base64url');

/** The token is in the URL's fragment, which a browser does not send to any server. */
export const inspectorLink = ({ url }: Server, token: string): string => `${url}${INSPECTOR_PATH}/#token=${token}`;

/** A second signal ends the wait for open requests. If `reload` is given, SIGHUP calls it instead. */
export function closeOnSignal(
  close: () => Promise<void>,
  { drainMs }: Settings,
  logger: Log,
  reload?: () => void,
): void {
  // Left to itself, close-with-grace would exit on a second signal with nothing flushed.
  const grace = closeWithGrace(
    { delay: drainMs + FLUSH_MS, logger, skip: [...SIGNALS, ...CRASHES] },
    async ({ err }) => {
      if (err) logger.error({ event: 'internal_error', err }, 'Shutting down after an unexpected error.');
      await close();
    },
  );
  let firstAt: number | undefined;
  const terminals = [0, 1, 2].filter((fd) => isatty(fd));
  // As it exits, Node restores the mode of each terminal that is still open, and aborts if that has hung up.
  process.on('exit', () => {
    for (const fd of terminals) if (!isatty(fd)) closeSync(fd);
  });
  function onSignal(signal: NodeJS.Signals): void {
    // SIGHUP also comes when the terminal is closed, and the proxy must not outlive that.
    if (signal === 'SIGHUP' && reload && terminals.every((fd) => isatty(fd))) reload();
    else if (firstAt === undefined) {
      firstAt = performance.now();
      logger.info({ event: 'draining', signal }, 'Shutting down once the open requests have finished.');
      grace.close();
    } else if (performance.now() - firstAt > ECHO_MS) void close();
  }
  for (const signal of SIGNALS) process.on(signal, onSignal);
}

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import { isatty } from 'node:tty';
import type { Env } from '../../config/variables.ts';
import { printable } from '../../util/text/printable.ts';

const SIGNALS = ['SIGINT', 'SIGQUIT', 'SIGTERM', 'SIGHUP'] as const;
/** The statuses with which a shell reports a command that it cannot find or cannot execute. */
const NOT_FOUND = 127;
const NOT_EXECUTABLE = 126;

export interface Ending {
  status: number;
  signal?: NodeJS.Signals;
  hasStarted: boolean;
}

/** Runs the program with our standard streams, and passes signals on to it until it ends. */
export async function runChild(program: string, args: string[], env: Env): Promise<Ending> {
  const child = spawn(program, args, { env, stdio: 'inherit' });
  // A terminal sends Ctrl+C to the program too, and agents take a second one as the order to quit.
  const hasTerminal = [0, 1, 2].some(isatty);
  const forward = (signal: NodeJS.Signals) => {
    if (!hasTerminal || (signal !== 'SIGINT' && signal !== 'SIGQUIT')) child.kill(signal);
  };
  for (const signal of SIGNALS) process.on(signal, forward);
  try {
    const [code, signal] = (await once(child, 'exit')) as [number | null, NodeJS.Signals];
    return code === null
      ? { status: 128 + constants.signals[signal], signal, hasStarted: true }
      : { status: code, hasStarted: true };
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    console.error(printable(`callsieve: cannot run ${program}: ${code === 'ENOENT' ? 'no such command' : message}`));
    return { status: code === 'ENOENT' ? NOT_FOUND : NOT_EXECUTABLE, hasStarted: false };
  }
}

/** Ends this process as the program ended. A shell stops a loop only if the command died of the signal. */
export function endLike({ status, signal }: Ending): void {
  process.exitCode = status;
  for (const each of SIGNALS) process.removeAllListeners(each);
  if (SIGNALS.some((each) => each === signal)) process.kill(process.pid, signal);
}

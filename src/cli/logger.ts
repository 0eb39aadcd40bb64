import { destination, type Logger, pino } from 'pino';
import type { Settings } from '../config/settings.ts';
import { asObject, asString, type Fields } from '../util/json/value.ts';
import { plural } from '../util/text/plural.ts';
import { printable, printableLines } from '../util/text/printable.ts';

/** Many lines are written at once. If nothing reads them, lines are dropped so that memory stays bounded. */
const BATCHED = { sync: false, minLength: 8192, periodicFlush: 100, maxLength: 64 * 2 ** 20 };

/** Lines are passed as buffers, because for strings pino's destination measures its whole batch again at every line. */
function batched() {
  const stream = destination({ ...BATCHED, contentMode: 'buffer' });
  return { write: (line: string) => void stream.write(Buffer.from(line) as never) };
}

/** This much of a request's id is enough for `callsieve logs show`. */
const ID_LENGTH = 8;

function sentence({ event, msg, requestId, tool, model, outcome, error, attempts, ms, err }: Fields): string {
  const done = `${model}: ${outcome}${error ? ` (${error})` : ''}, ${plural(Number(attempts), 'attempt')}, ${ms} ms`;
  const said = event === 'request_done' ? done : `${tool && event === 'schema_problem' ? `${tool}: ` : ''}${msg}`;
  const line = [asString(requestId)?.slice(0, ID_LENGTH), said, asObject(err).stack].filter(Boolean).join('  ');
  return event === 'internal_error' ? printableLines(line) : printable(line);
}

async function readable() {
  const { default: pretty } = await import('pino-pretty');
  return pretty({ translateTime: 'SYS:HH:MM:ss', hideObject: true, messageFormat: sentence, sync: true });
}

/** Logs JSON lines to standard output, or readable sentences if that is a terminal. */
export async function createLogger(level: Settings['logLevel']): Promise<Logger> {
  const options = { level, base: undefined, formatters: { level: (label: string) => ({ level: label }) } };
  return pino(options, process.stdout.isTTY ? await readable() : batched());
}

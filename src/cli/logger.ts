import { type DestinationStream, type Logger, pino } from 'pino';
import type { Settings } from '../config/settings.ts';
import { asObject, asString, type Fields } from '../util/json/value.ts';
import { plural } from '../util/text/plural.ts';
import { printable, printableLines } from '../util/text/printable.ts';
import { LogOutput } from './log-output.ts';

/** This much of a request's id is enough for `callsieve logs show`. */
const ID_LENGTH = 8;

function requestSentence({ model, outcome, error, cause, ending, handedBack, attempts, ms }: Fields): string {
  const detail = error ?? (handedBack ? 'handed back' : outcome === 'retried' && ending !== 'call' && 'no call');
  const facts = `${model}: ${outcome}${detail ? ` (${detail})` : ''}, ${plural(Number(attempts), 'attempt')}, ${ms} ms`;
  return cause ? `${facts}. ${cause}` : facts;
}

function sentence(fields: Fields): string {
  const { event, msg, requestId, tool, err } = fields;
  const subject = tool && event === 'schema_problem' ? `${tool}: ` : '';
  const said = event === 'request_done' ? requestSentence(fields) : `${subject}${msg}`;
  const line = [asString(requestId)?.slice(0, ID_LENGTH), said, asObject(err).stack].filter(Boolean).join('  ');
  return event === 'internal_error' ? printableLines(line) : printable(line);
}

async function readable(output: LogOutput): Promise<DestinationStream> {
  const { prettyFactory } = await import('pino-pretty');
  const format = prettyFactory({ translateTime: 'SYS:HH:MM:ss', hideObject: true, messageFormat: sentence });
  return { write: (line) => output.write(format(line)) };
}

/** Logs JSON lines to standard output, or readable sentences if that is a terminal. */
export async function createLogger(level: Settings['logLevel'], output = new LogOutput(1)): Promise<Logger> {
  const options = { level, base: undefined, formatters: { level: (label: string) => ({ level: label }) } };
  const logger = pino(options, process.stdout.isTTY ? await readable(output) : output);
  output.onRecovery = (lines, cause) =>
    logger.error({ event: 'log_lines_lost', lines }, '%s', `The log lost ${plural(lines, 'line')}: ${cause}`);
  process.on('exit', () => output.flushSync());
  return logger;
}

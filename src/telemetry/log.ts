import type { BaseLogger } from 'pino';
import type { CallRejected, RecordedCall, ReplySuspected, RequestDone, Sink } from '../core/events.ts';
import { describeFault, toFault } from '../core/fault.ts';
import { clip } from '../util/text/clip.ts';

export type Log = Pick<BaseLogger, 'info' | 'warn' | 'error'>;

/** Texts are cut to this length, because log shippers drop or split long lines. The store keeps more. */
const TEXT_LENGTH = 16 * 1024;
const CALLS = 50;

const shortened = (text: string | undefined) =>
  text && text.length > TEXT_LENGTH ? `${clip(text, TEXT_LENGTH + 1)} (${text.length} characters)` : text;

const logged = (calls: RecordedCall[]) =>
  calls.slice(0, CALLS).map(({ name, arguments: text }) => ({ name, arguments: shortened(text) }));

function logRejected(
  logger: Log,
  {
    event,
    requestId,
    protocol,
    model,
    label,
    profile,
    attempt,
    strategy,
    faults,
    suspicions,
    calls,
    text,
    repair,
  }: CallRejected | ReplySuspected,
): void {
  const advice =
    repair && !repair.applied ? '. Repair would have fixed this without another model call: see --repair' : '';
  const line = {
    event,
    requestId,
    protocol,
    model,
    label,
    profile,
    attempt,
    strategy,
    faults: faults.map(toFault),
    suspicions: suspicions?.map(toFault),
    calls: logged(calls),
    text: shortened(text),
    repair: repair && { ...repair, calls: logged(repair.calls) },
  };
  logger.warn(line, '%s', `${[...faults, ...(suspicions ?? [])].slice(0, 1).map(describeFault)}${advice}`);
}

function logDone(
  logger: Log,
  { event, requestId, protocol, model, label, profile, stream, outcome, ending, attempts, ms }: RequestDone,
): void {
  let inputTokens = 0;
  let outputTokens = 0;
  for (const { usage } of attempts) {
    inputTokens += usage?.input ?? 0;
    outputTokens += usage?.output ?? 0;
  }
  const error = attempts.at(-1)?.error;
  logger.info({
    event,
    requestId,
    protocol,
    model,
    label,
    profile,
    stream,
    outcome,
    ending,
    strategy: attempts.find(({ delivered }) => delivered)?.strategy,
    error,
    attempts: attempts.length,
    ms: Math.round(ms),
    inputTokens,
    outputTokens,
  });
}

/** Returns a sink that logs one line for each event. */
export const logTo = (logger: Log): Sink => ({
  emit(event) {
    if (event.event === 'request_done') logDone(logger, event);
    else if (event.event === 'call_rejected' || event.event === 'reply_suspected') logRejected(logger, event);
    else {
      const { message, ...fields } = event;
      logger[event.event === 'internal_error' || event.event === 'store_failed' ? 'error' : 'warn'](
        fields,
        '%s',
        message,
      );
    }
  },
});

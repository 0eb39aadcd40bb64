import type { BaseLogger } from 'pino';
import type {
  CallRejected,
  DropReason,
  Notice,
  RecordedCall,
  ReplySuspected,
  RequestDone,
  Sink,
} from '../core/events.ts';
import { describeFault, toFault } from '../core/fault.ts';
import { handedBackOf } from '../store/recovery.ts';
import { clip } from '../util/text/clip.ts';

export type Log = Pick<BaseLogger, 'info' | 'warn' | 'error'>;

/** Texts are cut to this length, because log shippers drop or split long lines. The store keeps more. */
const TEXT_LENGTH = 16 * 1024;
const CALLS = 50;

const shortened = (text: string | undefined) =>
  text && text.length > TEXT_LENGTH ? `${clip(text, TEXT_LENGTH + 1)} (${text.length} characters)` : text;

const logged = (calls: RecordedCall[]) =>
  calls.slice(0, CALLS).map(({ name, arguments: text }) => ({ name, arguments: shortened(text) }));

function logRejected(logger: Log, rejected: CallRejected | ReplySuspected): void {
  const { event, requestId, protocol, model, label, agent, conversation, profile } = rejected;
  const { attempt, strategy, faults, suspicions, calls, text, repair, handedBack } = rejected;
  const line = {
    event,
    requestId,
    protocol,
    model,
    label,
    agent,
    conversation,
    profile,
    attempt,
    strategy,
    faults: faults.map(toFault),
    suspicions: suspicions?.map(toFault),
    calls: logged(calls),
    text: shortened(text),
    repair: repair && { ...repair, calls: logged(repair.calls) },
    handedBack,
  };
  const sentences = [
    ...[...faults, ...(suspicions ?? [])].slice(0, 1).map(describeFault),
    repair && !repair.applied && 'Repair would have fixed this without another model call: see --repair',
    handedBack && `The call was handed back to ${agent ?? 'the agent'}`,
  ];
  logger.warn(line, '%s', sentences.filter(Boolean).join('. '));
}

function logDone(logger: Log, done: RequestDone): void {
  const { event, requestId, protocol, model, label, agent, conversation, profile, stream, attempts } = done;
  let inputTokens = 0;
  let outputTokens = 0;
  let dropped: DropReason[] | undefined;
  for (const attempt of attempts) {
    inputTokens += attempt.usage?.input ?? 0;
    outputTokens += attempt.usage?.output ?? 0;
    if (attempt.dropped) dropped = [...(dropped ?? []), attempt.dropped];
  }
  // A request that did not fail still reports a last retry that the upstream refused.
  const failure = done.error ? done : attempts.at(-1);
  logger.info({
    event,
    requestId,
    protocol,
    model,
    label,
    agent,
    conversation,
    profile,
    stream,
    outcome: done.outcome,
    ending: done.ending,
    strategy: attempts.find(({ delivered }) => delivered)?.strategy,
    dropped,
    handedBack: handedBackOf(done),
    error: failure?.error,
    cause: failure?.cause,
    attempts: attempts.length,
    ms: Math.round(done.ms),
    inputTokens,
    outputTokens,
  });
}

/** Any other notice is a warning. */
const NOTICE_LEVELS: Partial<Record<Notice['event'], keyof Log>> = {
  internal_error: 'error',
  store_failed: 'error',
  settings_refused: 'error',
  settings_reloaded: 'info',
};

/** Returns a sink that logs one line for each event. */
export const logTo = (logger: Log): Sink => ({
  emit(event) {
    if (event.event === 'request_done') logDone(logger, event);
    else if (event.event === 'call_rejected' || event.event === 'reply_suspected') logRejected(logger, event);
    else {
      const { message, ...fields } = event;
      logger[NOTICE_LEVELS[event.event] ?? 'warn'](fields, '%s', message);
    }
  },
});

import type { Strategy } from '../../strategy.ts';
import { replayOf } from './replay.ts';

/** Asks for the whole reply again, with the failed one in the history and its faults as tool results. */
export const feedback: Strategy = ({ reply, verdicts, body }, { protocol, request, retry }) => {
  const replay = replayOf(reply, verdicts, request);
  return retry({ body: protocol.retry(body, replay), feedback: replay.feedback });
};

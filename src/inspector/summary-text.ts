// What a list says of one request, in the same words for the page and for `callsieve logs`.

import type { Fault } from '../core/fault.ts';
import type { RequestSummary } from '../store/record.ts';

export const WHY_NOT_STORED =
  'A request that is still running is stored when it ends. Valid ones are only counted, and old ones are deleted.';

/** Under `capture: metadata` a message only describes its code, so the argument is put before it. */
export const messageWithPath = ({ path, message }: Pick<Fault, 'path' | 'message'>): string =>
  path && !message.includes(path.split('/*')[0] || '/') ? `${path}: ${message}` : message;

const ENDED_IN = { call: 'ended in a call', answer: 'ended in an answer', empty: 'ended in an empty reply' };

/** Says what the outcome alone does not, such as `ended in an answer, by feedback`. */
export function describeResult({ outcome, ending, strategy, handedBack, agent }: RequestSummary): string | undefined {
  if (handedBack) return `handed back to ${agent ?? 'the agent'}`;
  if (outcome === 'passed') return 'delivered as it came';
  if (!ending || (outcome !== 'retried' && outcome !== 'repaired')) return undefined;
  return strategy && outcome === 'retried' ? `${ENDED_IN[ending]}, by ${strategy}` : ENDED_IN[ending];
}

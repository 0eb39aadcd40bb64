// One stored request as the page and `callsieve logs show` both present it.

import type { Ending } from '../core/events.ts';
import { endOf, type StoredAttempt, type StoredRequest } from '../store/record.ts';
import { type AttemptView, hasVerdict, viewAttempt } from './attempt-view.ts';

export interface RequestView extends Omit<StoredRequest, 'attempts' | 'ending'> {
  at: number;
  /** What the client got, as a sentence. */
  ending: string;
  endedIn?: Ending;
  attempts: AttemptView[];
}

/** Release 0.1.0 did not mark the attempt, and always delivered the last one that had a verdict. */
function deliveredAttempt({ attempts, outcome }: StoredRequest): StoredAttempt | undefined {
  if (outcome === 'rejected' || outcome === 'failed') return undefined;
  return attempts.find(({ delivered }) => delivered) ?? attempts.findLast(hasVerdict);
}

function describeEnding(request: StoredRequest, delivered: StoredAttempt | undefined, endedIn?: Ending): string {
  const { outcome, attempts, agent = 'the agent' } = request;
  if (outcome === 'failed') {
    const error = request.error ?? attempts.at(-1)?.error ?? 'unknown cause';
    return `The request failed (${error}). ${request.cause ?? ''}`.trim();
  }
  if (!delivered) return 'No attempt was valid, so the client was told of the failure and got no call.';
  const which = `attempt ${delivered.attempt}`;
  if (delivered.handedBack) {
    const how = delivered.handedBack === 'disabled' ? 'changed so that its invalid calls cannot run' : 'as it was';
    return `Attempt ${delivered.attempt} was handed back to ${agent}, ${how}, for the agent to answer itself.`;
  }
  if (outcome === 'observed') return `The client got ${which} with its faults, as the settings ask.`;
  if (delivered.repair?.applied) return `The client got ${which} after repair.`;
  if (endedIn === 'empty') return `The client got ${which}, an empty reply.`;
  if (delivered.suspicions) return `The client got ${which}, which was suspect but broke nothing.`;
  return `The client got ${which}, ${endedIn === 'call' ? 'which was valid' : 'a plain answer with no call'}.`;
}

export function viewRequest(request: StoredRequest): RequestView {
  const { attempts } = request;
  const delivered = deliveredAttempt(request);
  const endedIn =
    request.ending ?? (delivered && ((delivered.repair ?? delivered).calls.length > 0 ? 'call' : 'answer'));
  return {
    ...request,
    at: endOf(request),
    ending: describeEnding(request, delivered, endedIn),
    endedIn,
    attempts: attempts.map((attempt, index) =>
      viewAttempt(attempt, attempts.slice(0, index).findLast(hasVerdict), attempt === delivered),
    ),
  };
}

// One stored attempt as the page and `callsieve logs show` both present it.

import { type Attempt, DROP_REASONS, type RecordedFinding } from '../core/events.ts';
import { LIMITS } from '../core/limits.ts';
import { ITEMS_KEPT } from '../store/clip-event.ts';
import type { StoredAttempt, StoredCall, StoredCalls } from '../store/record.ts';
import { clip } from '../util/text/clip.ts';
import { plural } from '../util/text/plural.ts';
import { type CallView, type Findings, viewCall, viewFinding } from './call-view.ts';
import { type ListingLine, listText } from './listing.ts';
import { type EarlierCall, matchCalls } from './match-calls.ts';

type Copied = 'attempt' | 'strategy' | 'requests' | 'ms' | 'usage' | 'error' | 'handedBack' | 'inReasoning';

/** Its `faults` and `suspicions` are those of the reply as a whole, and not of one call that is shown. */
export interface AttemptView extends Pick<Attempt, Copied>, Findings {
  /** `suspect` broke nothing. `none` ended in an error, and `dropped` was discarded by its strategy. */
  verdict: 'valid' | 'suspect' | 'invalid' | 'dropped' | 'none';
  /** The client got these calls as they are. */
  delivered: boolean;
  calls: CallView[];
  /** Sentences on why there is no verdict, and on calls that are not shown or were not made again. */
  notes: string[];
  /** The markup of a leaked call. */
  text?: ListingLine[];
  repair?: { applied: boolean; steps: string[]; calls: CallView[] };
  feedback: string[];
}

const CALLS_NAMED = 5;

export const hasVerdict = ({ error, dropped, faults }: StoredAttempt): boolean =>
  faults.length > 0 || !(error || dropped);

function verdictOf(attempt: StoredAttempt): AttemptView['verdict'] {
  if (!hasVerdict(attempt)) return attempt.dropped ? 'dropped' : 'none';
  return attempt.faults.length > 0 ? 'invalid' : attempt.suspicions ? 'suspect' : 'valid';
}

/** Only the first faults of a reply are recorded, so a call with none listed need not be valid. */
function describeUnlisted({ calls, faults }: StoredAttempt, index: number): string | undefined {
  if (faults.length < LIMITS.faults) return undefined;
  const listed = faults.filter(({ call }) => call === index).length;
  const { faultCount = 0 } = calls[index] as StoredCall;
  const only = `only the first ${LIMITS.faults} faults of a reply are listed`;
  if (faultCount > listed)
    return `It has ${plural(faultCount - listed, listed ? 'more fault' : 'fault')}, but ${only}.`;
  // The validator stops at the same limit, and release 0.1.0 did not count each call's faults.
  const isUnknown = listed === LIMITS.faults || !calls.some((call) => call.faultCount);
  return isUnknown ? `It may have faults that are not shown: ${only}.` : undefined;
}

/** Release 0.1.0 did not count the calls that it left out. */
function describeOmitted({ calls, omittedCalls }: StoredCalls): string[] {
  if (omittedCalls) return [`The store keeps ${ITEMS_KEPT} calls, and left out ${plural(omittedCalls, 'more call')}.`];
  return calls.length === ITEMS_KEPT ? [`The store keeps ${ITEMS_KEPT} calls, and there may have been more.`] : [];
}

function describeNotRepeated(calls: StoredCall[], attempt: number): string[] {
  const named = calls.slice(0, CALLS_NAMED).map((call) => clip(`${call.name} ${call.arguments ?? ''}`.trim(), 160));
  const more = calls.length - named.length;
  return [...named, ...(more > 0 ? [plural(more, 'more call')] : [])].map(
    (call) => `Not made again after attempt ${attempt}: ${call}`,
  );
}

const earlierCallsOf = ({ calls, faults, suspicions = [] }: StoredAttempt): EarlierCall[] =>
  calls.map((call, index) => ({
    call,
    faultPaths: [...faults, ...suspicions].flatMap((found) => (found.call === index && found.path) || []),
  }));

function findingsOf({ calls, faults, ignored = [], suspicions = [] }: StoredAttempt, call?: StoredCall): Findings {
  const view = (list: RecordedFinding[], isIgnored: boolean) =>
    list.filter((found) => calls[found.call ?? -1] === call).map((found) => viewFinding(found, isIgnored, call));
  return { faults: [...view(faults, false), ...view(ignored, true)], suspicions: view(suspicions, false) };
}

function viewRepair(stored: StoredAttempt): AttemptView['repair'] {
  if (!stored.repair) return undefined;
  const { applied, steps, calls } = stored.repair;
  const matches = matchCalls(earlierCallsOf(stored), calls);
  const views = calls.map((call, index) => viewCall(call, { faults: [], suspicions: [] }, matches[index]));
  return { applied, steps, calls: views };
}

/** `previous` is the latest earlier attempt that has a verdict. */
export function viewAttempt(
  stored: StoredAttempt,
  previous: StoredAttempt | undefined,
  isDelivered: boolean,
): AttemptView {
  const { attempt, strategy, requests, ms, usage, error, cause, dropped, handedBack, inReasoning } = stored;
  const { calls, faults, text, repair, feedback = [] } = stored;
  const matches = matchCalls(previous ? earlierCallsOf(previous) : [], calls);
  const omitted = describeOmitted(stored);
  const isComparable = previous && hasVerdict(stored) && omitted.length === 0;
  const notRepeated = previous?.calls.filter((call) => !matches.some((match) => match?.call === call)) ?? [];
  return {
    ...{ attempt, strategy, requests, ms, usage, error, handedBack, inReasoning, feedback },
    ...findingsOf(stored),
    verdict: verdictOf(stored),
    delivered: isDelivered && !repair?.applied && handedBack !== 'disabled',
    calls: calls.map((call, index) =>
      viewCall(call, findingsOf(stored, call), matches[index], describeUnlisted(stored, index)),
    ),
    notes: [
      ...(cause ? [cause] : []),
      ...(dropped ? [`It was dropped, because ${DROP_REASONS[dropped]}.`] : []),
      ...omitted,
      ...(isComparable ? describeNotRepeated(notRepeated, previous.attempt) : []),
    ],
    text: text === undefined ? undefined : listText(text, faults.find(({ code }) => code === 'leaked_call')?.tool),
    repair: viewRepair(stored),
  };
}

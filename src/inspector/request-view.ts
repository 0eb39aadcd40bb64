// One stored request as the page and `callsieve logs show` both present it.

import type { Attempt } from '../core/events.ts';
import { endOf, type StoredAttempt, type StoredCall, type StoredRequest } from '../store/record.ts';
import { stringifyExact } from '../util/json/exact.ts';
import { Json } from '../util/json/json.ts';
import { type ListingLine, listArguments, listJson, listText, type Mark } from './listing.ts';

type RecordedFault = Attempt['faults'][number];

export interface FaultView extends Pick<RecordedFault, 'code' | 'tool' | 'path' | 'message'> {
  /** The `ignore` setting let it through. */
  ignored: boolean;
  /** The piece of the schema that refused the value. */
  schema?: { path: string; lines: ListingLine[] };
}

export interface CallView extends Omit<StoredCall, 'schema'> {
  /** Absent where the arguments were not kept. */
  lines?: ListingLine[];
  faults: FaultView[];
}

export interface AttemptView extends Pick<Attempt, 'attempt' | 'ms' | 'usage' | 'error'> {
  verdict: 'valid' | 'invalid' | 'none';
  /** The client got these calls as they are. */
  delivered: boolean;
  calls: CallView[];
  /** The faults that belong to the reply as a whole, and not to one call. */
  faults: FaultView[];
  /** The markup of a leaked call. */
  text?: ListingLine[];
  repair?: { applied: boolean; steps: string[]; calls: CallView[] };
  feedback: string[];
}

export interface RequestView extends Omit<StoredRequest, 'attempts' | 'ending'> {
  at: number;
  /** What the client got, as a sentence. */
  ending: string;
  attempts: AttemptView[];
}

function schemaPiece(schema: unknown, pointer: string | undefined): FaultView['schema'] {
  if (schema === undefined || pointer === undefined) return undefined;
  const cut = Math.max(0, pointer.lastIndexOf('/'));
  const path = pointer.slice(0, cut);
  const holder = Json.read(stringifyExact(schema)).at(path);
  return holder && { path, lines: listJson(holder, [{ path: pointer.slice(cut), tone: 'rule', note: '' }], 2) };
}

function viewFault(
  { code, tool, path, message, schemaPath }: RecordedFault,
  ignored: boolean,
  call?: StoredCall,
): FaultView {
  return { code, tool, path, message, ignored, schema: schemaPiece(call?.schema, schemaPath) };
}

/** Whether one pointer is the other, or lies inside it. */
const overlaps = (a: string, b: string): boolean => `${a}/`.startsWith(`${b}/`) || `${b}/`.startsWith(`${a}/`);

/** `earlier` holds the faults that this call had before a retry or repair. Those that are gone are marked as fixed. */
function viewCall({ schema: _, ...call }: StoredCall, faults: FaultView[], earlier: RecordedFault[]): CallView {
  if (call.arguments === undefined) return { ...call, faults };
  const isBroken = !call.clipped && faults.some(({ code }) => /^(malformed_arguments|truncated_call)$/.test(code));
  const bad = faults.flatMap(({ path, code }): Mark[] => (path ? [{ path, tone: 'bad', note: code }] : []));
  const fixed = earlier.flatMap(({ tool, path }): Mark[] =>
    path && tool === call.name && !faults.some((fault) => overlaps(fault.path ?? '', path))
      ? [{ path, tone: 'fixed', note: 'fixed' }]
      : [],
  );
  return { ...call, faults, lines: listArguments(call.arguments, [...bad, ...fixed], isBroken) };
}

function viewAttempt(stored: StoredAttempt, previous: StoredAttempt | undefined, isDelivered: boolean): AttemptView {
  const { attempt, ms, usage, error, calls, faults, ignored = [], text, repair, feedback = [] } = stored;
  const faultsOf = (call: StoredCall | undefined) =>
    [...faults, ...ignored]
      .filter((fault) => calls[fault.call ?? -1] === call)
      .map((fault) => viewFault(fault, ignored.includes(fault), call));
  const earlierAt = (index: number, found: RecordedFault[] = []) => found.filter(({ call }) => call === index);
  return {
    attempt,
    ms,
    usage,
    error,
    verdict: faults.length > 0 ? 'invalid' : error ? 'none' : 'valid',
    delivered: isDelivered && !repair?.applied,
    calls: calls.map((call, index) => viewCall(call, faultsOf(call), earlierAt(index, previous?.faults))),
    faults: faultsOf(undefined),
    text: text === undefined ? undefined : listText(text),
    repair: repair && {
      ...repair,
      calls: repair.calls.map((call, index) => viewCall(call, [], earlierAt(index, faults))),
    },
    feedback,
  };
}

function endingOf({ outcome, attempts }: StoredRequest): string {
  const last = attempts.at(-1);
  const which = `attempt ${attempts.length}`;
  if (outcome === 'rejected') return 'No attempt was valid, so the client was told of the failure and got no call.';
  if (outcome === 'failed') return `There was no verdict on ${which} (${last?.error ?? 'unknown cause'}).`;
  if (outcome === 'observed') return `The client got ${which} with its faults, as the settings ask.`;
  if (last?.repair?.applied) return `The client got ${which} after repair.`;
  return `The client got ${which}, ${last?.calls.length ? 'which was valid' : 'a plain answer with no call'}.`;
}

export function viewRequest(request: StoredRequest): RequestView {
  const { attempts, outcome } = request;
  const delivered = outcome === 'rejected' || outcome === 'failed' ? undefined : attempts.at(-1);
  return {
    ...request,
    at: endOf(request),
    ending: endingOf(request),
    attempts: attempts.map((attempt, index) => viewAttempt(attempt, attempts[index - 1], attempt === delivered)),
  };
}

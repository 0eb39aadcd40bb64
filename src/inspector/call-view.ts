// One stored call as the page and `callsieve logs show` both present it.

import type { RecordedFinding } from '../core/events.ts';
import type { StoredCall } from '../store/record.ts';
import { stringifyExact } from '../util/json/exact.ts';
import { Json } from '../util/json/json.ts';
import { childPointer, pointerKeys } from '../util/json/pointer.ts';
import { type ListingLine, listArguments, listJson, type Mark } from './listing.ts';
import { type Match, overlaps } from './match-calls.ts';
import { messageWithPath } from './summary-text.ts';

export interface FaultView extends Pick<RecordedFinding, 'code' | 'tool' | 'path' | 'message' | 'pinned'> {
  /** The `ignore` setting let it through. */
  ignored: boolean;
  /** The piece of the schema that refused the value. */
  schema?: { path: string; lines: ListingLine[] };
}

export interface Findings {
  faults: FaultView[];
  suspicions: FaultView[];
}

export interface CallView extends Omit<StoredCall, 'schema' | 'pinnedSchema'>, Findings {
  /** Absent where the arguments were not kept. */
  lines?: ListingLine[];
  /** Says that the call has, or may have, faults that are not listed. */
  unlisted?: string;
}

const CHANGES_MARKED = 20;

/** Marks the keyword that refused the value. Where that was not recorded, it shows the argument's schema. */
function schemaPiece(schema: unknown, { schemaPath, path, pinned }: RecordedFinding): FaultView['schema'] {
  if (schema === undefined || (schemaPath === undefined && !pinned)) return undefined;
  const root = Json.read(stringifyExact(schema));
  if (schemaPath !== undefined) {
    const cut = Math.max(0, schemaPath.lastIndexOf('/'));
    const holder = root.at(schemaPath.slice(0, cut));
    const mark: Mark = { path: schemaPath.slice(cut), tone: 'rule', note: '' };
    return holder && { path: schemaPath.slice(0, cut), lines: listJson(holder, [mark], 2) };
  }
  let place = '';
  for (const key of pointerKeys(path ?? '')) {
    const inner = [childPointer(`${place}/properties`, key), `${place}/items`].find((each) => root.at(each));
    if (!inner) break;
    place = inner;
  }
  return { path: place, lines: listJson(root.at(place) ?? root, [], 3) };
}

export function viewFinding(finding: RecordedFinding, ignored: boolean, call?: StoredCall): FaultView {
  const { code, tool, path, pinned } = finding;
  const schema = schemaPiece(pinned ? call?.pinnedSchema : call?.schema, finding);
  return { code, tool, path, message: messageWithPath(finding), pinned, ignored, schema };
}

/**
 * A value is called fixed only if it is known to have no fault now, and the call is mostly what it was. Otherwise the
 * model has made another call, and its values are only marked as changed.
 */
function marksSince({ faultPaths, changedPaths, kept }: Match, current: FaultView[], isListedWhole: boolean): Mark[] {
  const isClear = (path: string) => !current.some((finding) => overlaps(finding.path ?? '', path));
  const isSameCall = changedPaths.length === 0 || kept > changedPaths.length;
  const fixed = isListedWhole && isSameCall ? faultPaths.filter(isClear) : [];
  return [
    ...fixed.map((path): Mark => ({ path, tone: 'fixed', note: 'fixed' })),
    ...changedPaths.slice(0, CHANGES_MARKED).map((path): Mark => ({ path, tone: 'changed', note: 'changed' })),
  ];
}

/** `match` is the call that this one replaces, after a retry or repair. */
export function viewCall(stored: StoredCall, findings: Findings, match?: Match, unlisted?: string): CallView {
  const { schema: _, pinnedSchema: __, ...call } = stored;
  const view = { ...call, ...findings, unlisted };
  if (call.arguments === undefined) return view;
  const { faults, suspicions } = findings;
  const isBroken = !call.clipped && faults.some(({ code }) => /^(malformed_arguments|truncated_call)$/.test(code));
  const marksOf = (list: FaultView[], tone: Mark['tone']) =>
    list.flatMap(({ path, code }): Mark[] => (path ? [{ path, tone, note: code }] : []));
  const marks = [
    ...marksOf(faults, 'bad'),
    ...marksOf(suspicions, 'suspect'),
    ...(match ? marksSince(match, [...faults, ...suspicions], !unlisted) : []),
  ];
  return { ...view, lines: listArguments(call.arguments, marks, isBroken) };
}

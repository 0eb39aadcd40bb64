import type { RequestDone } from '../core/events.ts';
import { LabelValues } from '../util/label-values.ts';
import { bucketOf, DAY, MINUTE } from './buckets.ts';
import { addCounts, type Counts, countRequest, NO_FAULTS, noCounts } from './counts.ts';
import { admit, NONE, storedPath, UNDECLARED } from './names.ts';
import { endOf, isUndeclared } from './record.ts';

/**
 * Says which of tool, code and path a row is grouped by; the other columns are empty. A request counts once in each row
 * that it touches, however many faults it has, so one level cannot be summed from another.
 */
export type CountLevel = 'request' | 'tool' | 'code' | 'tool_code' | 'argument';

export interface CountRow {
  level: CountLevel;
  minute: number;
  model: string;
  label: string;
  tool: string;
  code: string;
  path: string;
  counts: Counts;
  /** The id of the last request that was counted here. */
  latest: string;
}

/** Clients invent labels and models invent arguments, so only this many of each are told apart in a day. */
const newNameLimits = () => ({
  models: new LabelValues(100),
  labels: new LabelValues(200),
  tools: new LabelValues(2000),
  paths: new LabelValues(1000),
});

/** This limit is reached only while the database is down. */
const MAX_ROWS = 20_000;

function innerMap<Key, Inner>(outer: Map<Key, Map<string, Inner>>, key: Key): Map<string, Inner> {
  const inner = outer.get(key) ?? new Map<string, Inner>();
  if (inner.size === 0) outer.set(key, inner);
  return inner;
}

/** Counts requests by the minute, in memory. */
export class RequestCounter {
  #rows: CountRow[] = [];
  /** An index of the same rows, by minute, model and label. */
  readonly #scopes = new Map<number, Map<string, Map<string, Map<string, CountRow>>>>();
  #nameLimits = newNameLimits();
  #day = 0;

  get isEmpty(): boolean {
    return this.#rows.length === 0;
  }

  get isFull(): boolean {
    return this.#rows.length >= MAX_ROWS;
  }

  /** Returns false if there was no room to count the request. */
  count(event: RequestDone): boolean {
    if (this.isFull) return false;
    const minute = bucketOf(endOf(event), MINUTE);
    if (minute >= this.#day + DAY) [this.#day, this.#nameLimits] = [bucketOf(minute, DAY), newNameLimits()];
    const { models, labels, tools, paths } = this.#nameLimits;
    const model = admit(models, event.model || NONE);
    const label = admit(labels, event.label || NONE);
    const scope = innerMap(innerMap(innerMap(this.#scopes, minute), model), label);
    const touched: CountRow[] = [];

    const add = (counts: Counts, level: CountLevel, tool = '', code = '', path = '') => {
      // A valid request needs only the last two kinds of key, which take no string concatenation.
      const key = code ? `${level}\0${tool}\0${code}\0${path}` : level === 'tool' ? tool : '\0';
      let row = scope.get(key);
      if (!row) {
        row = { level, minute, model, label, tool, code, path, counts: noCounts(), latest: '' };
        scope.set(key, row);
        this.#rows.push(row);
      } else if (touched.includes(row)) return;
      touched.push(row);
      addCounts(row.counts, counts);
      row.latest = event.requestId;
    };

    const counts = countRequest(event);
    add(counts, 'request');
    const [first] = event.attempts;
    if (!first || counts.replies === 0) return true;
    for (const fault of first.faults) {
      const tool = isUndeclared(first, fault) ? UNDECLARED : fault.tool ? admit(tools, fault.tool) : '';
      add(counts, 'code', '', fault.code);
      add(counts, 'argument', tool, fault.code, fault.path ? admit(paths, storedPath(fault.path)) : '');
      if (!tool) continue;
      add(counts, 'tool', tool);
      add(counts, 'tool_code', tool, fault.code);
    }
    // A valid call is not counted as faulty because another call in the same reply was.
    const withoutFaults = counts.faulty ? { ...counts, ...NO_FAULTS } : counts;
    for (const { name, declared } of first.calls)
      add(withoutFaults, 'tool', declared ? admit(tools, name) : UNDECLARED);
    return true;
  }

  /** Returns what has been counted, and resets the counter. */
  take(): CountRow[] {
    const rows = this.#rows;
    this.#rows = [];
    this.#scopes.clear();
    return rows;
  }
}

import type { RequestDone } from '../core/events.ts';
import { LabelValues } from '../util/label-values.ts';
import { bucketOf, DAY, MINUTE } from './buckets.ts';
import { addCounts, type Counts, countRequest, NO_FAULTS, noCounts } from './counts.ts';
import { admit, NONE, storedPath, UNDECLARED } from './names.ts';
import { endOf, isUndeclared } from './record.ts';
import { recoveryOf } from './recovery.ts';

/**
 * Says which of tool, code and path a row is grouped by; the other columns are empty. A request counts once in each row
 * that it touches, however many faults it has, so one level cannot be summed from another. A `failure` row has a
 * failed request's error as its code.
 */
export type CountLevel = 'request' | 'tool' | 'code' | 'tool_code' | 'argument' | 'failure';

export interface CountRow {
  level: CountLevel;
  minute: number;
  model: string;
  label: string;
  agent: string;
  /** The request's `Recovery.strategies`, joined by spaces. No query needs them for each argument. */
  strategies: string;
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
  /** An index of the same rows, by minute, model, label and agent. */
  readonly #scopes = new Map<number, Map<string, Map<string, Map<string, Map<string, CountRow>>>>>();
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
    const agent = event.agent ?? NONE;
    const scope = innerMap(innerMap(innerMap(innerMap(this.#scopes, minute), model), label), agent);
    const recovery = recoveryOf(event);
    const touched: string[] = [];

    const add = (counts: Counts, level: CountLevel, tool = '', code = '', path = '') => {
      // A valid request needs only the last two kinds of key, which take no string concatenation.
      const place = code ? `${level}\0${tool}\0${code}\0${path}` : level === 'tool' ? tool : '\0';
      if (touched.includes(place)) return;
      touched.push(place);
      const isByStrategy = level !== 'argument' && (counts.faulty || counts.suspected);
      const strategies = recovery && isByStrategy ? recovery.strategies.join(' ') : '';
      const key = strategies ? `${place}\0${strategies}` : place;
      let row = scope.get(key);
      if (!row) {
        row = { level, minute, model, label, agent, strategies, tool, code, path, counts: noCounts(), latest: '' };
        scope.set(key, row);
        this.#rows.push(row);
      }
      addCounts(row.counts, counts);
      row.latest = event.requestId;
    };

    const counts = countRequest(event, recovery);
    add(counts, 'request');
    if (event.error) add(counts, 'failure', '', event.error);
    const [first] = event.attempts;
    if (!first || counts.replies === 0) return true;
    for (const finding of counts.faulty ? first.faults : (first.suspicions ?? [])) {
      const tool = isUndeclared(first, finding) ? UNDECLARED : finding.tool ? admit(tools, finding.tool) : '';
      add(counts, 'code', '', finding.code);
      add(counts, 'argument', tool, finding.code, finding.path ? admit(paths, storedPath(finding.path)) : '');
      if (!tool) continue;
      add(counts, 'tool', tool);
      add(counts, 'tool_code', tool, finding.code);
    }
    // A call whose faults are past the last one listed is faulty all the same.
    for (const { name, declared, faultCount } of first.calls)
      if (faultCount) add(counts, 'tool', declared ? admit(tools, name) : UNDECLARED);
    // A valid call is not counted as faulty because another call in the same reply was.
    const withoutFaults = recovery ? { ...counts, ...NO_FAULTS } : counts;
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

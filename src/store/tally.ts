import type { RequestDone } from '../core/events.ts';
import { LabelValues } from '../util/label-values.ts';
import { addCounts, type Counts, countRequest, NO_TROUBLE, noCounts } from './counts.ts';
import { admit, NONE, storedPath, UNDECLARED } from './names.ts';
import { endOf, isUndeclared } from './record.ts';
import { bucketOf, DAY, MINUTE } from './spans.ts';

/**
 * Which of tool, code and path a row is about; the others are empty. A request counts once in each row that it
 * touches, however many faults it has, so one level cannot be summed from another.
 */
export type Level = 'request' | 'tool' | 'code' | 'tool_code' | 'argument';

export interface Cell {
  level: Level;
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
const newRosters = () => ({
  models: new LabelValues(100),
  labels: new LabelValues(200),
  tools: new LabelValues(2000),
  paths: new LabelValues(1000),
});

/** Reached only while the database is down. */
const MAX_CELLS = 20_000;

function under<Key, Inner>(outer: Map<Key, Map<string, Inner>>, key: Key): Map<string, Inner> {
  const inner = outer.get(key) ?? new Map<string, Inner>();
  if (inner.size === 0) outer.set(key, inner);
  return inner;
}

/** Counts requests by the minute, in memory. */
export class Tally {
  #cells: Cell[] = [];
  /** The same cells, by minute, model and label. */
  readonly #scopes = new Map<number, Map<string, Map<string, Map<string, Cell>>>>();
  #rosters = newRosters();
  #day = 0;

  get isEmpty(): boolean {
    return this.#cells.length === 0;
  }

  get isFull(): boolean {
    return this.#cells.length >= MAX_CELLS;
  }

  /** False if there was no room. */
  count(event: RequestDone): boolean {
    if (this.isFull) return false;
    const minute = bucketOf(endOf(event), MINUTE);
    if (minute >= this.#day + DAY) [this.#day, this.#rosters] = [bucketOf(minute, DAY), newRosters()];
    const { models, labels, tools, paths } = this.#rosters;
    const model = admit(models, event.model || NONE);
    const label = admit(labels, event.label || NONE);
    const scope = under(under(under(this.#scopes, minute), model), label);
    const touched: Cell[] = [];

    const add = (counts: Counts, level: Level, tool = '', code = '', path = '') => {
      // The keys that a valid request needs take no building.
      const key = code ? `${level}\0${tool}\0${code}\0${path}` : level === 'tool' ? tool : '\0';
      let cell = scope.get(key);
      if (!cell) {
        cell = { level, minute, model, label, tool, code, path, counts: noCounts(), latest: '' };
        scope.set(key, cell);
        this.#cells.push(cell);
      } else if (touched.includes(cell)) return;
      touched.push(cell);
      addCounts(cell.counts, counts);
      cell.latest = event.requestId;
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
    // A tool that was called rightly is not to blame for its sibling.
    const blameless = counts.faulty ? { ...counts, ...NO_TROUBLE } : counts;
    for (const { name, declared } of first.calls) add(blameless, 'tool', declared ? admit(tools, name) : UNDECLARED);
    return true;
  }

  /** Hands over what has been counted, and starts again from nothing. */
  take(): Cell[] {
    const cells = this.#cells;
    this.#cells = [];
    this.#scopes.clear();
    return cells;
  }
}

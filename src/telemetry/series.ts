import { OTHER } from '../util/label-values.ts';

const MAX_SERIES = 2000;

/** Clients and models choose the values of these labels. */
const OPEN_LABELS = ['model', 'label', 'tool'];

export interface Series {
  labels: Record<string, string>;
  /** A counter's sum. */
  total: number;
}

/** One level for each label. Following it costs far less than joining the values into a key. */
interface Branch {
  next: Map<string, Branch>;
  series?: Series;
}

/** The series of one metric. */
export class SeriesSet {
  readonly all: Series[] = [];
  readonly #names: readonly string[];
  readonly #root: Branch = { next: new Map() };

  constructor(names: readonly string[]) {
    this.#names = names;
  }

  /**
   * The series with these label values, which are in the order of the names. Each open label has a limit of its own,
   * but their combinations would have none. So past `MAX_SERIES`, a new combination gets `(other)` for each open label.
   */
  of(values: readonly string[]): Series {
    let branch: Branch | undefined = this.#root;
    for (const value of values) branch = branch?.next.get(value);
    if (branch?.series) return branch.series;
    if (this.all.length < MAX_SERIES) return this.#add(values);
    return this.#add(
      values.map((value, index) => (OPEN_LABELS.includes(this.#names[index] as string) ? OTHER : value)),
    );
  }

  #add(values: readonly string[]): Series {
    let branch = this.#root;
    for (const value of values) {
      const next = branch.next.get(value) ?? { next: new Map() };
      branch.next.set(value, next);
      branch = next;
    }
    if (!branch.series) {
      const labels = Object.fromEntries(this.#names.map((name, index) => [name, values[index] as string]));
      branch.series = { labels, total: 0 };
      this.all.push(branch.series);
    }
    return branch.series;
  }
}

// Counting for Prometheus. prom-client builds and checks a label object for every increment, which would cost a
// request several times what this does, so it only writes the page.

import { OTHER } from '../util/label-values.ts';

const MAX_SERIES = 2000;

/** The labels whose values come from clients and models. */
const OPEN_LABELS = ['model', 'label', 'tool'];

interface Series {
  labels: Record<string, string>;
  sum: number;
  /** How many values were at most each bound and above the one before; the last is for those above all. */
  counts: number[];
}

interface Branch {
  next: Map<string, Branch>;
  series?: Series;
}

/** A counter or, given the upper bounds of its buckets, a histogram. */
export class Metric {
  readonly #name: string;
  readonly #help: string;
  readonly #labels: readonly string[];
  readonly #bounds?: readonly number[];
  readonly #root: Branch = { next: new Map() };
  readonly #all: Series[] = [];

  constructor(name: string, help: string, labels: readonly string[], bounds?: readonly number[]) {
    this.#name = name;
    this.#help = help;
    this.#labels = labels;
    this.#bounds = bounds;
  }

  /** `values` are those of the labels, in their order. */
  add(values: readonly string[], amount = 1): void {
    // Token counts are the upstream's word, and one bad number would spoil a sum for good.
    if (!(amount >= 0 && amount <= Number.MAX_SAFE_INTEGER)) return;
    let branch: Branch | undefined = this.#root;
    for (const value of values) branch = branch?.next.get(value);
    const series = branch?.series ?? this.#start(values);
    series.sum += amount;
    if (!this.#bounds) return;
    let bucket = 0;
    while (bucket < this.#bounds.length && amount > (this.#bounds[bucket] as number)) bucket++;
    (series.counts[bucket] as number)++;
  }

  /** Each open label is bounded, but their combinations would not be. */
  #start(values: readonly string[]): Series {
    const isFull = this.#all.length >= MAX_SERIES;
    const labels: Series['labels'] = {};
    let branch = this.#root;
    for (const [position, name] of this.#labels.entries()) {
      const value = isFull && OPEN_LABELS.includes(name) ? OTHER : (values[position] as string);
      labels[name] = value;
      if (!branch.next.has(value)) branch.next.set(value, { next: new Map() });
      branch = branch.next.get(value) as Branch;
    }
    if (branch.series) return branch.series;
    branch.series = { labels, sum: 0, counts: Array((this.#bounds?.length ?? 0) + 1).fill(0) };
    this.#all.push(branch.series);
    return branch.series;
  }

  #samples({ labels, sum, counts }: Series): object[] {
    if (!this.#bounds) return [{ labels, value: sum }];
    let count = 0;
    const buckets = counts.map((inBucket, bucket) => {
      count += inBucket;
      const le = this.#bounds?.[bucket] ?? '+Inf';
      return { metricName: `${this.#name}_bucket`, labels: { ...labels, le }, value: count };
    });
    return [
      ...buckets,
      { metricName: `${this.#name}_sum`, labels, value: sum },
      { metricName: `${this.#name}_count`, labels, value: count },
    ];
  }

  /** In the form of prom-client's `getMetricsAsJSON`. */
  snapshot(): object {
    const values = this.#all.flatMap((series) => this.#samples(series));
    const type = this.#bounds ? 'histogram' : 'counter';
    return { name: this.#name, help: this.#help, type, aggregator: 'first', values };
  }
}

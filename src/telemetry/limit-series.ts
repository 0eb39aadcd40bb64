import { OTHER } from '../util/label-values.ts';

const MAX_SERIES = 2000;

/** Clients and models choose the values of these labels. */
const OPEN_LABELS = ['model', 'label', 'tool'];

type Labels = Record<string, string>;

/**
 * Returns a function that turns one metric's label values, in the order of `names`, into its labels.
 * Each open label has a limit of its own, but their combinations would have none. So once the metric has
 * `MAX_SERIES` series, a new combination is counted with `(other)` for each open label.
 */
export function limitSeries(names: readonly string[]): (values: readonly string[]) => Labels {
  const series = new Map<string, Labels>();
  return (values) => {
    const key = values.join('\0');
    const known = series.get(key);
    if (known) return known;
    const isFull = series.size >= MAX_SERIES;
    const labels = Object.fromEntries(
      names.map((name, index) => [name, isFull && OPEN_LABELS.includes(name) ? OTHER : (values[index] ?? '')]),
    );
    if (!isFull) series.set(key, labels);
    return labels;
  };
}

/** `count` out of `of`, with the 95% Wilson interval of the true rate. The rates are from 0 to 1. */
export interface Share {
  count: number;
  of: number;
  rate: number;
  low: number;
  high: number;
}

const Z = 1.959964;

/** Undefined where there is no sample. */
export function share(count: number, of: number): Share | undefined {
  if (of === 0) return undefined;
  const rate = Math.min(1, count / of);
  const pull = (Z * Z) / of;
  const centre = (rate + pull / 2) / (1 + pull);
  const margin = (Z * Math.sqrt((rate * (1 - rate) + pull / 4) / of)) / (1 + pull);
  return { count, of, rate, low: rate === 0 ? 0 : centre - margin, high: rate === 1 ? 1 : centre + margin };
}

/** Formats a rate. It never rounds to 0% or 100%, which a reader would take for "never" and "always". */
export function percent(rate: number): string {
  if (rate > 0 && rate < 0.001) return '<0.1%';
  if (rate > 0.999 && rate < 1) return '>99.9%';
  return `${(rate * 100).toFixed(rate === 0 || (rate >= 0.0995 && rate <= 0.99) || rate === 1 ? 0 : 1)}%`;
}

export const describeInterval = ({ low, high }: Share): string => `${percent(low).replace('%', '')}–${percent(high)}`;

/** The chance that a fair coin splits `a + b` throws at least this unevenly. */
export function signTest(a: number, b: number): number {
  // The chance is kept as a logarithm, because a double cannot hold it for a thousand throws.
  let logChance = -(a + b) * Math.LN2;
  let tail = 0;
  for (let heads = 0; heads <= Math.min(a, b); heads++) {
    tail += Math.exp(logChance);
    logChance += Math.log((a + b - heads) / (heads + 1));
  }
  return Math.min(1, 2 * tail);
}

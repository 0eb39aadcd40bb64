/** Writes a count as `12,345`. Intl would do the same, but loading its tables costs the proxy several megabytes. */
export const formatCount = (count: number): string => `${count}`.replace(/(?<!\.\d*)\B(?=(?:\d{3})+(?!\d))/g, ',');

/** `1 call`, `1,200 calls` */
export const plural = (count: number, one: string, many = `${one}s`): string =>
  `${formatCount(count)} ${count === 1 ? one : many}`;

/** `a, b or c` */
export const either = (items: readonly string[]): string =>
  items.length > 1 ? `${items.slice(0, -1).join(', ')} or ${items.at(-1)}` : items.join();

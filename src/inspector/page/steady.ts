import { useRef, useState } from 'preact/hooks';

/**
 * Keeps the rows of a live list in their places while the pointer is on it, so that a click opens the row that it was
 * aimed at. Their contents are still updated. Spread `pointer` on the list's element.
 */
export function useSteady<Item>(items: Item[], keyOf: (item: Item) => string) {
  const [isPointedAt, setPointedAt] = useState(false);
  const shown = useRef(items);
  const latest = new Map(items.map((item) => [keyOf(item), item]));
  const isHeld = isPointedAt && shown.current.length > 0;
  shown.current = isHeld ? shown.current.map((item) => latest.get(keyOf(item)) ?? item) : items;
  return {
    rows: shown.current,
    waiting: items.filter((item) => !shown.current.includes(item)).length,
    pointer: { onPointerEnter: () => setPointedAt(true), onPointerLeave: () => setPointedAt(false) },
  };
}

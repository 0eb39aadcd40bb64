// What each visited URL looked like, so that going back to it restores the place, the pause and what was expanded.
import { useReducer } from 'preact/hooks';

const KEPT = 100;

/** Sets a value, and forgets the one that was set longest ago if there are too many. */
export function remember<Value>(values: Map<string, Value>, key: string, value: Value): void {
  values.delete(key);
  values.set(key, value);
  if (values.size > KEPT) values.delete(values.keys().next().value as string);
}

interface Visit {
  scrollY: number;
  toggles: Map<string, boolean>;
}

const visits = new Map<string, Visit>();
let current: Visit = { scrollY: 0, toggles: new Map() };

/** Call this when the URL has changed and the old view is still drawn. Returns where to scroll the new one to. */
export function enterUrl(): number {
  current.scrollY = scrollY;
  current = visits.get(location.hash) ?? { scrollY: 0, toggles: new Map() };
  remember(visits, location.hash, current);
  return current.scrollY;
}

/** A state that belongs to the current URL. `name` must be unique in its view. */
export function useToggle(name: string, initial = false) {
  const [, redraw] = useReducer((count: number, _: undefined) => count + 1, 0);
  const { toggles } = current;
  function set(isOn: boolean): void {
    toggles.set(name, isOn);
    redraw(undefined);
  }
  return [toggles.get(name) ?? initial, set] as const;
}

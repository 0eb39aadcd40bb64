import { useEffect, useState } from 'preact/hooks';
import { localTime } from '../read-date.ts';
import { remember } from './memory.ts';
import { getToken, setToken } from './token.ts';

/** After `SLOW_MS` without an answer the page says so, and after `GIVE_UP_MS` it asks again. */
const SLOW_MS = 2000;
const GIVE_UP_MS = 30_000;
const NO_ANSWER = 'The proxy or its store is not answering.';

function refuseToken(): void {
  setToken('');
  dispatchEvent(new Event('refused'));
}

export async function get<Reply>(path: string): Promise<Reply> {
  const token = getToken();
  // Every real token is printable ASCII, and a browser refuses to send some other characters in a header.
  if (!/^[ -~]+$/.test(token)) {
    refuseToken();
    throw new Error('That is not the admin token.');
  }
  const signal = AbortSignal.timeout(GIVE_UP_MS);
  const response = await fetch(`api/${path}`, { headers: { authorization: `Bearer ${token}` }, signal }).catch(() => {
    throw new Error(signal.aborted ? NO_ANSWER : 'The proxy cannot be reached. Is it still running?');
  });
  if (response.status === 401 && token === getToken()) refuseToken();
  const body = await response.json().catch(() => undefined);
  if (!response.ok || !body)
    throw new Error(body?.error?.message ?? `The proxy answered with status ${response.status}.`);
  return body;
}

export interface Fetched<Data> {
  data?: Data;
  error?: string;
}

/** The latest data for each key. A view that is visited again is drawn from it at once, at its old height. */
const loaded = new Map<string, { data: unknown; at: number }>();

/**
 * Loads when `key` changes, and then every `everyMs` while the tab is visible. `load` is given the latest data for that
 * key, and may return it to skip a turn. Data that was loaded for another key is never returned.
 */
export function useFetched<Data>(key: string, load: (latest?: Data) => Promise<Data>, everyMs: number): Fetched<Data> {
  const [status, setStatus] = useState<{ key: string; error?: string }>({ key });
  useEffect(() => {
    let isWanted = true;
    let isLoading = false;
    let timer: number | undefined;
    const report = (error?: string) => isWanted && setStatus({ key, error });

    async function refresh() {
      if (isLoading || (document.hidden && loaded.has(key))) return;
      isLoading = true;
      clearTimeout(timer);
      timer = window.setTimeout(() => report(NO_ANSWER), SLOW_MS);
      try {
        const data = await load(loaded.get(key)?.data as Data | undefined);
        if (isWanted) remember(loaded, key, { data, at: Date.now() });
        report();
      } catch (thrown) {
        report((thrown as Error).message);
      }
      isLoading = false;
      clearTimeout(timer);
      if (isWanted) timer = window.setTimeout(refresh, everyMs);
    }

    void refresh();
    document.addEventListener('visibilitychange', refresh);
    return () => {
      isWanted = false;
      clearTimeout(timer);
      document.removeEventListener('visibilitychange', refresh);
    };
  }, [key, everyMs]);

  const latest = loaded.get(key);
  const error = status.key === key ? status.error : undefined;
  const age = latest ? ` What is shown is from ${localTime(latest.at)}.` : '';
  return { data: latest?.data as Data | undefined, error: error && error + age };
}

import { useEffect, useState } from 'preact/hooks';
import { getToken, setToken } from './token.ts';

export async function get<Reply>(path: string): Promise<Reply> {
  const token = getToken();
  const response = await fetch(`api/${path}`, { headers: { authorization: `Bearer ${token}` } }).catch(() => {
    throw new Error('The proxy cannot be reached. Is it still running?');
  });
  if (response.status === 401 && token === getToken()) {
    setToken('');
    dispatchEvent(new Event('refused'));
  }
  const body = await response.json().catch(() => undefined);
  if (!response.ok || !body)
    throw new Error(body?.error?.message ?? `The proxy answered with status ${response.status}.`);
  return body;
}

export interface Fetched<Data> {
  data?: Data;
  error?: string;
}

/**
 * Loads when `key` changes, and then every `everyMs` while the tab is visible. `load` is given the latest data for that
 * key. The old data stays in place until a new key's arrives, so that the page does not flicker.
 */
export function useFetched<Data>(key: string, load: (latest?: Data) => Promise<Data>, everyMs?: number): Fetched<Data> {
  const [fetched, setFetched] = useState<Fetched<Data>>({});
  useEffect(() => {
    let isWanted = true;
    let data: Data | undefined;
    let timer: number | undefined;
    async function refresh() {
      if (!data || !document.hidden) {
        let error: string | undefined;
        try {
          data = await load(data);
        } catch (thrown) {
          error = (thrown as Error).message;
        }
        if (isWanted) setFetched({ data, error });
      }
      if (isWanted && everyMs) timer = window.setTimeout(refresh, everyMs);
    }
    void refresh();
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [key, everyMs]);
  return fetched;
}

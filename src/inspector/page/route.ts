import { readDate } from '../read-date.ts';
import type { FilterText } from '../read-filter.ts';

/** A view's URL is `#/`, `#/requests` or `#/requests/ID`, with its filter as a query. */
export interface Route {
  view: 'overview' | 'requests' | 'request';
  id: string;
  filter: FilterText;
}

export function readRoute(): Route {
  const [, list, id = '', query] = /^#\/(requests)?\/?([^?]*)\??(.*)/.exec(location.hash) ?? [];
  const view = !list ? 'overview' : id ? 'request' : 'requests';
  return { view, id, filter: Object.fromEntries(new URLSearchParams(query)) };
}

function withQuery(path: string, values: Record<string, string | number | undefined>): string {
  const given = Object.entries(values).filter(([, value]) => value !== undefined && value !== '');
  return given.length > 0 ? `${path}?${new URLSearchParams(given.map(([key, value]) => [key, String(value)]))}` : path;
}

/** A date is shown in the browser's time zone, so it is resolved here and not in the server's. */
export function apiPath(path: string, query: FilterText & Record<string, string | number | undefined>): string {
  const resolve = (text = '') => {
    const time = readDate(text);
    return time === undefined ? text : new Date(time).toISOString();
  };
  return withQuery(path, { ...query, since: resolve(query.since), until: resolve(query.until) });
}

/** The filters that counts cannot have. */
const LIST_ONLY = { path: '', outcome: '', ending: '', conversation: '' };

export const overviewLink = (filter: FilterText): string => withQuery('#/', { ...filter, ...LIST_ONLY });

export const listLink = (filter: FilterText): string => withQuery('#/requests', filter);

export const requestLink = (id: string, filter: FilterText): string =>
  withQuery(`#/requests/${encodeURIComponent(id)}`, filter);

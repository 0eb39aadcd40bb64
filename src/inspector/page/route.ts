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

export function withQuery(path: string, values: Record<string, string | number | undefined>): string {
  const given = Object.entries(values).filter(([, value]) => value !== undefined && value !== '');
  return given.length > 0 ? `${path}?${new URLSearchParams(given.map(([key, value]) => [key, String(value)]))}` : path;
}

/** The overview's counts cannot be filtered by path or outcome, so its link leaves those out. */
export const overviewLink = (filter: FilterText): string => withQuery('#/', { ...filter, path: '', outcome: '' });

export const listLink = (filter: FilterText): string => withQuery('#/requests', filter);

export const requestLink = (id: string, filter: FilterText): string =>
  withQuery(`#/requests/${encodeURIComponent(id)}`, filter);

import type { Dispatcher } from 'undici';
import type { UpstreamSettings } from '../config/settings.ts';
import { createDispatcher } from './dispatcher.ts';
import { forwardProxyFor } from './forward-proxy.ts';

/** A model server and the connections to it. */
export class UpstreamServer {
  readonly settings: UpstreamSettings;
  readonly origin: string;
  readonly dispatcher: Dispatcher;
  readonly basePath: string;
  /** The host and port of the forward proxy on the way to it. */
  readonly via?: string;

  constructor(settings: UpstreamSettings) {
    const url = new URL(settings.url);
    const proxy = forwardProxyFor(url, process.env);
    this.settings = settings;
    this.origin = url.origin;
    this.basePath = url.pathname.replace(/\/$/, '');
    this.via = proxy?.host;
    this.dispatcher = createDispatcher(url, proxy, settings.ca);
  }

  /** The request path for a path under the base URL, with the base URL's query and the client's. */
  pathTo(path: string, query = ''): string {
    const own = this.settings.query;
    const whole = own ? joinQueries(own, query) : query;
    return whole ? `${this.basePath}${path}?${whole}` : this.basePath + path;
  }
}

/** Where both give a parameter, the operator's wins. */
function joinQueries(own: string, query: string): string {
  const names = new URLSearchParams(own);
  return [own, ...query.split('&').filter((pair) => pair && !names.has(pair.split('=')[0] as string))].join('&');
}

/** The targets of the top level and of each profile, made when first used. */
export class UpstreamServers {
  readonly #made = new Map<UpstreamSettings, UpstreamServer>();

  of(settings: UpstreamSettings): UpstreamServer {
    const target = this.#made.get(settings) ?? new UpstreamServer(settings);
    this.#made.set(settings, target);
    return target;
  }

  async close(): Promise<void> {
    await Promise.all([...this.#made.values()].map(({ dispatcher }) => dispatcher.destroy()));
  }
}

import type { Dispatcher } from 'undici';
import type { UpstreamSettings } from '../config/settings.ts';
import { OLLAMA_PORT } from '../config/upstream.ts';
import type { Routing } from '../protocols/routing.ts';
import { createDispatcher } from './dispatcher.ts';
import { forwardProxyFor } from './forward-proxy.ts';

/** Equal for two upstreams that are one server under one account, although profiles may give them other timeouts. */
export const identityOf = ({ url, query, apiKey }: UpstreamSettings): string => JSON.stringify([url, query, apiKey]);

/** A model server and the connections to it. */
export class UpstreamServer {
  readonly settings: UpstreamSettings;
  readonly origin: string;
  readonly dispatcher: Dispatcher;
  readonly basePath: string;
  /** The host and port of the forward proxy through which the server is reached, if there is one. */
  readonly forwardProxyHost?: string;
  /** The server is on Ollama's port, or a reply has shown it to be Ollama. */
  isOllama: boolean;
  /** Where the server's own routes begin. It is empty unless a gateway serves it under a path, such as `/ollama`. */
  readonly #rootPath: string;

  constructor(settings: UpstreamSettings) {
    const url = new URL(settings.url);
    const proxy = forwardProxyFor(url, process.env);
    this.settings = settings;
    this.origin = url.origin;
    this.basePath = url.pathname.replace(/\/$/, '');
    this.#rootPath = this.basePath.replace(/\/(v1|api)$/, '');
    this.isOllama = url.port === OLLAMA_PORT;
    this.forwardProxyHost = proxy?.host;
    this.dispatcher = createDispatcher(url, proxy, settings.ca);
  }

  /** Returns the path and query to request. The query is the one in `upstream.url` together with the client's. */
  pathTo(path: string, query = '', root: Routing['upstreamRoot'] = 'baseUrl'): string {
    const fullPath = (root === 'server' ? this.#rootPath : this.basePath) + path;
    const configured = this.settings.query;
    const fullQuery = configured ? joinQueries(configured, query) : query;
    return fullQuery ? `${fullPath}?${fullQuery}` : fullPath;
  }
}

/** Where both queries have a parameter, the configured value wins over the client's. */
function joinQueries(configured: string, query: string): string {
  const names = new URLSearchParams(configured);
  return [configured, ...query.split('&').filter((pair) => pair && !names.has(pair.split('=')[0] as string))].join('&');
}

/** The servers of the top-level settings and of each profile. Each is created when it is first used. */
export class UpstreamServers {
  readonly #servers = new Map<UpstreamSettings, UpstreamServer>();

  of(settings: UpstreamSettings): UpstreamServer {
    const server = this.#servers.get(settings) ?? new UpstreamServer(settings);
    this.#servers.set(settings, server);
    return server;
  }

  async close(): Promise<void> {
    await Promise.all([...this.#servers.values()].map(({ dispatcher }) => dispatcher.destroy()));
  }
}

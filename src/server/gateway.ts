import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Settings } from '../config/settings.ts';
import { apiError } from '../core/api-error.ts';
import type { Sink } from '../core/events.ts';
import type { HeaderMap } from '../core/http.ts';
import { toApiError } from '../recovery/to-api-error.ts';
import { respondWithError } from '../streaming/responder.ts';
import type { UpstreamServers } from '../upstream/upstream-server.ts';
import type { AccessControl } from './access-control.ts';
import { CheckedRequestHandler } from './check-request.ts';
import { ClientConnection } from './client-connection.ts';
import type { MemoryBudget } from './memory-budget.ts';
import { NoticeLimiter } from './notice-limiter.ts';
import type { OpenRequests } from './open-requests.ts';
import { RelayedRequestHandler } from './relay-request.ts';
import { describeRequest } from './request-path.ts';
import type { Route } from './resolve-route.ts';
import { UpstreamSelector } from './upstream-selector.ts';

/** What stays the same when the settings are reloaded. */
export interface SharedServices {
  openRequests: OpenRequests;
  budget: MemoryBudget;
  sink: Sink;
  keepAliveMs?: number;
}

/** Admits or refuses each request that is meant for the upstream, and passes it to check-request.ts or relay-request.ts. */
export class Gateway {
  readonly #openRequests: OpenRequests;
  readonly #sink: Sink;
  readonly #access: AccessControl;
  readonly #budget: MemoryBudget;
  readonly #notFound: NoticeLimiter;
  readonly #checkedRequests: CheckedRequestHandler;
  readonly #relayedRequests: RelayedRequestHandler;
  readonly #keepAliveMs: number | undefined;

  constructor(settings: Settings, access: AccessControl, servers: UpstreamServers, shared: SharedServices) {
    const { openRequests, budget, sink, keepAliveMs } = shared;
    this.#openRequests = openRequests;
    this.#sink = sink;
    this.#access = access;
    this.#budget = budget;
    this.#notFound = new NoticeLimiter(sink, 'route_not_found');
    const upstreams = new UpstreamSelector(settings, servers);
    this.#checkedRequests = new CheckedRequestHandler(settings, upstreams, this.#budget, sink);
    this.#relayedRequests = new RelayedRequestHandler(upstreams, this.#budget, sink, this.#notFound);
    this.#keepAliveMs = keepAliveMs;
  }

  /** Answers the request, and never rejects. `headers` are those that a host app has already set on the response. */
  async handle(route: Route, incoming: IncomingMessage, response: ServerResponse, headers: HeaderMap): Promise<void> {
    const cors = this.#access.corsHeaders(incoming);
    const client = new ClientConnection(response, Object.assign(headers, cors), this.#budget, this.#keepAliveMs);
    try {
      if (cors && incoming.method === 'OPTIONS') return client.respond(204, {}, '');
      if (route.kind === 'refused') {
        if (route.error.status === 404) this.#notFound.emit(`callsieve has no route for ${describeRequest(incoming)}.`);
        throw route.error;
      }
      const keyProfile = this.#access.authorise(incoming);
      if (route.mayChangeServer) this.#access.authoriseServerChange(incoming);
      if (/websocket/i.test(incoming.headers.upgrade ?? ''))
        throw apiError('upgrade_refused', 'Calls over a WebSocket cannot be checked. Use HTTP.');
      const admitted = { incoming, route, client, keyProfile, openRequest: this.#openRequests.add(response) };
      await (route.kind === 'checked' ? this.#checkedRequests : this.#relayedRequests).handle(admitted);
    } catch (error) {
      const errorForClient = toApiError(error, this.#sink);
      if (client.hasBegun) client.abort();
      else respondWithError(client, route.protocol, errorForClient);
    }
  }
}

import { randomUUID } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { pickProfile } from '../config/profile.ts';
import type { Profile, Settings } from '../config/settings.ts';
import { apiError } from '../core/api-error.ts';
import type { Sink } from '../core/events.ts';
import type { HeaderMap } from '../core/http.ts';
import { handleRequest, toApiError } from '../recovery/handle-request.ts';
import { respondWithError } from '../streaming/responder.ts';
import { forUpstream } from '../upstream/headers.ts';
import { UpstreamClient } from '../upstream/upstream-client.ts';
import type { UpstreamServers } from '../upstream/upstream-server.ts';
import { asString } from '../util/json/value.ts';
import { Access } from './access.ts';
import { ClientConnection } from './client-connection.ts';
import { MemoryBudget } from './memory-budget.ts';
import { OpenRequests } from './open-requests.ts';
import { relay } from './relay.ts';
import { RequestBody } from './request-body.ts';
import { type Route, routeOf } from './route.ts';
import { SchemaNotices } from './schema-notices.ts';

const LABEL_LENGTH = 100;

/** A request that has been let in. */
interface Visit {
  request: IncomingMessage;
  response: ServerResponse;
  client: ClientConnection;
  route: Route & { path: string };
  query?: string;
  keyProfile?: string;
}

/** Takes every request that is meant for the upstream: lets it in, and has it checked or relayed. */
export class Gateway {
  readonly inFlight = new OpenRequests();
  readonly #settings: Settings;
  readonly #targets: UpstreamServers;
  readonly #sink: Sink;
  readonly #access: Access;
  readonly #budget: MemoryBudget;
  readonly #schemaNotices: SchemaNotices;

  constructor(settings: Settings, targets: UpstreamServers, sink: Sink) {
    this.#settings = settings;
    this.#targets = targets;
    this.#sink = sink;
    this.#access = new Access(settings);
    this.#budget = new MemoryBudget(settings.maxInFlightMegabytes);
    this.#schemaNotices = new SchemaNotices(sink);
  }

  /** `prefix` is the path under which it is mounted, and `headers` go out with any response. */
  async handle(request: IncomingMessage, response: ServerResponse, prefix: string, headers: HeaderMap): Promise<void> {
    const { method = 'GET', url = '' } = request;
    const queryAt = url.indexOf('?');
    const path = url.slice(prefix.length, queryAt < 0 ? undefined : queryAt);
    const route = routeOf(method, path, () => `http://${request.headers.host}${prefix}`);
    const cors = this.#access.corsHeaders(request);
    const client = new ClientConnection(response, Object.assign(headers, cors), this.#budget);
    try {
      if (cors && method === 'OPTIONS') return client.respond(204, {}, '');
      if (route.kind === 'refused') throw route.error;
      const keyProfile = this.#access.admit(request);
      if (/websocket/i.test(request.headers.upgrade ?? ''))
        throw apiError('upgrade_refused', 'Calls over a WebSocket cannot be checked. Use HTTP.');
      this.inFlight.admit();
      const visit = {
        request,
        response,
        client,
        route,
        keyProfile,
        query: queryAt < 0 ? undefined : url.slice(queryAt + 1),
      };
      await (route.kind === 'checked' ? this.#check(visit) : this.#relay(visit));
    } catch (error) {
      const told = toApiError(error, this.#sink);
      if (client.hasBegun) client.abort();
      else respondWithError(client, route.protocol, told);
    }
  }

  async #check(visit: Visit): Promise<void> {
    const {
      client,
      route: { protocol },
      request: { headers },
    } = visit;
    const requestId = randomUUID();
    client.headers['x-callsieve-request-id'] = requestId;
    const body = new RequestBody(this.#budget);
    const flight = this.inFlight.add(visit.response);
    let isSent = false;
    try {
      const request = protocol.readRequest(await body.read(visit.request));
      const { name, profile } = this.#profile(visit, request.model);
      const upstream = flight.use(this.#link(visit, profile));
      const about = {
        requestId,
        upstream: profile.upstream.url,
        profile: name,
        label: asString(headers['x-callsieve-label'])?.slice(0, LABEL_LENGTH),
        traceparent: asString(headers.traceparent),
        tracestate: asString(headers.tracestate),
      };
      isSent =
        (await handleRequest({ protocol, request, settings: profile, upstream, client, sink: this.#sink, about })) !==
        'failed';
      this.#schemaNotices.meet(request.tools, requestId);
    } finally {
      body.release(isSent);
      client.holding(0);
    }
  }

  #relay(visit: Visit): Promise<void> {
    const { request, response, client } = visit;
    const link = this.#link(visit, this.#profile(visit).profile, request.headers['content-length']);
    return relay(request, this.inFlight.add(response).use(link), client);
  }

  #profile({ request, keyProfile }: Visit, model?: string): { name?: string; profile: Profile } {
    const header = asString(request.headers['x-callsieve-profile']);
    const picked = pickProfile(this.#settings, { keyProfile, header, model });
    if (picked) return picked;
    throw apiError(
      'invalid_request',
      `x-callsieve-profile names no profile: ${JSON.stringify(header?.slice(0, LABEL_LENGTH))}.`,
    );
  }

  #link({ request, client, route, query }: Visit, { upstream }: Profile, contentLength?: string): UpstreamClient {
    const target = this.#targets.of(upstream);
    const headers = forUpstream(request.headers, {
      apiKey: upstream.apiKey,
      clientKeyIsOurs: this.#settings.clientKeys.length > 0,
    });
    if (contentLength) headers['content-length'] = contentLength;
    client.patienceMs = upstream.timeoutMs;
    return new UpstreamClient(target, target.pathTo(route.path, query), headers);
  }
}

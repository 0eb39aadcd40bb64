import { pickProfile } from '../config/profile.ts';
import type { Profile, Settings, UpstreamSettings } from '../config/settings.ts';
import { apiError } from '../core/api-error.ts';
import type { Upstream } from '../core/http.ts';
import { ContextGuard } from '../upstream/context-guard.ts';
import { forOtherUpstream, forUpstream } from '../upstream/headers.ts';
import { UpstreamClient } from '../upstream/upstream-client.ts';
import { identityOf, type UpstreamServers } from '../upstream/upstream-server.ts';
import { asString } from '../util/json/value.ts';
import type { AdmittedRequest } from './admitted-request.ts';
import { checkedRoute } from './resolve-route.ts';

const MAX_QUOTED_LENGTH = 100;

function queryOf(url = ''): string | undefined {
  const at = url.indexOf('?');
  return at < 0 ? undefined : url.slice(at + 1);
}

/** An upstream whose list of models is part of the one that a client gets. */
interface ListSource {
  client: UpstreamClient;
  /** Whether a request for the model would go to this upstream. */
  serves(model: string): boolean;
}

/** Chooses a request's profile, and prepares the request for that profile's upstream. */
export class UpstreamSelector {
  readonly #settings: Settings;
  readonly #servers: UpstreamServers;
  /** The upstreams other than the default to which a model's name can lead, by their identities. */
  readonly #otherUpstreams: Map<string, UpstreamSettings>;

  constructor(settings: Settings, servers: UpstreamServers) {
    this.#settings = settings;
    this.#servers = servers;
    const byModel = Object.values(settings.profiles).filter(({ models }) => models.length > 0);
    this.#otherUpstreams = new Map(byModel.map(({ upstream }) => [identityOf(upstream), upstream]));
    this.#otherUpstreams.delete(identityOf(settings.upstream));
  }

  /** False if there is only one upstream, or if the client's key or header has already chosen the profile. */
  picksUpstreamByModel({ incoming, keyProfile }: AdmittedRequest): boolean {
    return this.#otherUpstreams.size > 0 && !keyProfile && !incoming.headers['x-callsieve-profile'];
  }

  profileFor({ incoming, keyProfile }: AdmittedRequest, model?: string): { name?: string; profile: Profile } {
    const header = asString(incoming.headers['x-callsieve-profile']);
    const picked = pickProfile(this.#settings, { keyProfile, header, model });
    if (picked) return picked;
    throw apiError(
      'invalid_request',
      `x-callsieve-profile names no profile: ${JSON.stringify(header?.slice(0, MAX_QUOTED_LENGTH))}.`,
    );
  }

  /** Returns what sends the attempts of a checked request. */
  clientFor(admitted: AdmittedRequest, profile: Profile): Upstream {
    const server = this.#servers.of(profile.upstream);
    return new ContextGuard(this.httpClientFor(admitted, profile), server, admitted.route.protocol);
  }

  /** Returns the HTTP client for this request. It is cancelled if the request is. */
  httpClientFor({ incoming, client, route, openRequest }: AdmittedRequest, { upstream }: Profile): UpstreamClient {
    const server = this.#servers.of(upstream);
    const headers = forUpstream(incoming.headers, {
      apiKey: upstream.apiKey,
      clientKeyIsOurs: this.#settings.clientKeys.length > 0,
    });
    const contentLength = incoming.headers['content-length'];
    if (route.kind === 'relayed' && contentLength) headers['content-length'] = contentLength;
    client.readTimeoutMs = upstream.timeoutMs;
    const path = server.pathTo(route.path, queryOf(incoming.url), route.root);
    return openRequest.attach(new UpstreamClient(server, path, headers));
  }

  fallbackClientFor(admitted: AdmittedRequest, upstream: UpstreamSettings): UpstreamClient {
    return this.#otherClientFor({ ...admitted, route: checkedRoute(admitted.route.protocol) }, upstream);
  }

  /** Returns every upstream to which a model's name can lead, with the default one first. */
  listSourcesFor(admitted: AdmittedRequest): ListSource[] {
    const settings = this.#settings;
    const source = (upstream: UpstreamSettings, client: UpstreamClient): ListSource => ({
      client,
      serves: (model) => identityOf(this.profileFor(admitted, model).profile.upstream) === identityOf(upstream),
    });
    return [
      source(settings.upstream, this.httpClientFor(admitted, settings)),
      ...[...this.#otherUpstreams.values()].map((upstream) =>
        source(upstream, this.#otherClientFor(admitted, upstream)),
      ),
    ];
  }

  /** A server that the client did not choose gets neither the client's credentials nor its query. */
  #otherClientFor({ incoming, route, openRequest }: AdmittedRequest, upstream: UpstreamSettings): UpstreamClient {
    const server = this.#servers.of(upstream);
    const path = server.pathTo(route.path, undefined, route.root);
    return openRequest.attach(new UpstreamClient(server, path, forOtherUpstream(incoming.headers, upstream.apiKey)));
  }
}

import { pickProfile } from '../config/profile.ts';
import type { Profile, Settings, UpstreamSettings } from '../config/settings.ts';
import { apiError } from '../core/api-error.ts';
import { forOtherUpstream, forUpstream } from '../upstream/headers.ts';
import { UpstreamClient } from '../upstream/upstream-client.ts';
import type { UpstreamServers } from '../upstream/upstream-server.ts';
import { asString } from '../util/json/value.ts';
import type { AdmittedRequest } from './admitted-request.ts';

const MAX_QUOTED_LENGTH = 100;

function queryOf(url = ''): string | undefined {
  const at = url.indexOf('?');
  return at < 0 ? undefined : url.slice(at + 1);
}

/** Chooses a request's profile, and prepares the request for that profile's upstream. */
export class UpstreamSelector {
  readonly #settings: Settings;
  readonly #servers: UpstreamServers;

  constructor(settings: Settings, servers: UpstreamServers) {
    this.#settings = settings;
    this.#servers = servers;
  }

  /** A relayed request has no `model`, because its body is not read. */
  profileFor({ incoming, keyProfile }: AdmittedRequest, model?: string): { name?: string; profile: Profile } {
    const header = asString(incoming.headers['x-callsieve-profile']);
    const picked = pickProfile(this.#settings, { keyProfile, header, model });
    if (picked) return picked;
    throw apiError(
      'invalid_request',
      `x-callsieve-profile names no profile: ${JSON.stringify(header?.slice(0, MAX_QUOTED_LENGTH))}.`,
    );
  }

  /** Returns the HTTP client for this request. It is cancelled if the request is. */
  clientFor({ incoming, client, route, openRequest }: AdmittedRequest, { upstream }: Profile): UpstreamClient {
    const server = this.#servers.of(upstream);
    const headers = forUpstream(incoming.headers, {
      apiKey: upstream.apiKey,
      clientKeyIsOurs: this.#settings.clientKeys.length > 0,
    });
    const contentLength = incoming.headers['content-length'];
    if (route.kind === 'relayed' && contentLength) headers['content-length'] = contentLength;
    client.readTimeoutMs = upstream.timeoutMs;
    const path = server.pathTo(route.path, queryOf(incoming.url), route.protocol.routing.upstreamRoot);
    return openRequest.attach(new UpstreamClient(server, path, headers));
  }

  /** Returns the HTTP client for a fallback server, which gets neither the client's credentials nor its query. */
  fallbackClientFor({ incoming, route, openRequest }: AdmittedRequest, upstream: UpstreamSettings): UpstreamClient {
    const server = this.#servers.of(upstream);
    const path = server.pathTo(route.protocol.path, undefined, route.protocol.routing.upstreamRoot);
    return openRequest.attach(new UpstreamClient(server, path, forOtherUpstream(incoming.headers, upstream.apiKey)));
  }
}

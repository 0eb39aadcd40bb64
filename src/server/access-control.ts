import { hash } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { upstreamsOf } from '../config/profile.ts';
import type { Settings } from '../config/settings.ts';
import { apiError } from '../core/api-error.ts';
import type { HeaderMap } from '../core/http.ts';
import { KEY_HEADERS } from '../upstream/headers.ts';
import { matchesAny } from '../util/glob.ts';
import { isLoopback } from '../util/loopback.ts';

type ClientKey = Settings['clientKeys'][number];

/** Keys are looked up by their digests, so that the time of a lookup reveals nothing about a key. */
const digest = (key: string) => hash('sha256', key, 'base64');

/** Decides who may use the proxy, and with it the upstream's key. */
export class AccessControl {
  readonly #settings: Settings;
  readonly #keys: Map<string, ClientKey>;
  readonly #hasUpstreamKey: boolean;

  constructor(settings: Settings) {
    this.#settings = settings;
    this.#keys = new Map(settings.clientKeys.map((entry) => [digest(entry.key), entry]));
    this.#hasUpstreamKey = upstreamsOf(settings).some(({ upstream }) => upstream.apiKey);
  }

  /** The headers that let a page from one of `allowedOrigins` call the proxy and read its answers. */
  corsHeaders({ headers }: IncomingMessage): HeaderMap | undefined {
    if (!headers.origin || !matchesAny(this.#settings.allowedOrigins, headers.origin)) return undefined;
    return {
      'access-control-allow-origin': headers.origin,
      'access-control-allow-methods': '*',
      'access-control-allow-headers': headers['access-control-request-headers'] ?? '*',
      'access-control-expose-headers': '*',
      vary: 'origin',
    };
  }

  /** Throws unless the request is allowed. Returns the profile to which the client's key is restricted, if any. */
  authorise(request: IncomingMessage): string | undefined {
    if (this.#hasUpstreamKey) this.#checkOrigin(request);
    const key = this.#keys.size > 0 ? this.#keyOf(request) : undefined;
    // A web page can point its own host name at this machine (DNS rebinding), but it cannot know a client key.
    if (this.#hasUpstreamKey && !key && (this.#keys.size === 0 || request.headers.origin)) this.#checkHost(request);
    if (this.#keys.size > 0 && !key)
      throw apiError('invalid_api_key', "The API key is missing or is not one of callsieve's clientKeys.");
    return key?.profile;
  }

  #keyOf({ headers }: IncomingMessage): ClientKey | undefined {
    const given = KEY_HEADERS.flatMap((name) => headers[name] ?? []);
    return given.map((value) => this.#keys.get(digest(value.replace(/^Bearer +/i, '')))).find(Boolean);
  }

  #checkOrigin({ headers: { origin, host, 'sec-fetch-site': site } }: IncomingMessage): void {
    // A browser sends no `origin` with a plain GET, but `sec-fetch-site` still shows that another site made the
    // request.
    const isForeign = origin ? URL.parse(origin)?.host !== host : site === 'cross-site' || site === 'same-site';
    if (!isForeign || (origin && matchesAny(this.#settings.allowedOrigins, origin))) return;
    throw apiError(
      'forbidden_origin',
      `A page from ${origin ?? 'another site'} may not use this proxy's upstream key. To allow it, add its origin to allowedOrigins.`,
    );
  }

  #checkHost({ headers: { host = '' }, socket }: IncomingMessage): void {
    const name = URL.parse(`http://${host}`)?.hostname ?? '';
    if ((isLoopback(name) && isLoopback(socket.remoteAddress ?? '')) || matchesAny(this.#settings.allowedHosts, name))
      return;
    throw apiError(
      'forbidden_origin',
      `This proxy lends its upstream key on loopback only. To allow the host ${JSON.stringify(name)}, set clientKeys or add it to allowedHosts.`,
    );
  }
}

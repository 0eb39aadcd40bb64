import { hash } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { isIP, type Server } from 'node:net';
import { upstreamsOf } from '../config/profile.ts';
import type { Settings } from '../config/settings.ts';
import { ApiError, apiError } from '../core/api-error.ts';
import type { HeaderMap } from '../core/http.ts';
import { KEY_HEADERS } from '../upstream/headers.ts';
import { matchesAny } from '../util/glob.ts';
import { isLoopback } from '../util/loopback.ts';
import { describeRequest } from './request-path.ts';

type ClientKey = Settings['clientKeys'][number];

/** Keys are looked up by their digests, so that the time of a lookup reveals nothing about a key. */
const digest = (key: string) => hash('sha256', key, 'base64');

/** An address is not looked up, and nobody can register a name under `.localhost` or `.internal`. */
const cannotBeRebound = (name: string) =>
  name.startsWith('[') || isIP(name) > 0 || /(^|\.)localhost\.?$|\.internal\.?$/.test(name);

/** Decides who may use the proxy, and with it the upstream's key. */
export class AccessControl {
  readonly #settings: Settings;
  readonly #keys: Map<string, ClientKey>;
  readonly #hasUpstreamKey: boolean;
  readonly #listener: Server;
  #listensOnLoopback?: boolean;
  /** A client sends the same Host header every time, so the last one that passed is not parsed again. */
  #lastSafeHost?: string;

  constructor(settings: Settings, listener: Server) {
    this.#listener = listener;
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
    if (!key && (this.#keys.size === 0 || request.headers.origin)) this.#checkHost(request);
    if (this.#keys.size > 0 && !key)
      throw apiError('invalid_api_key', "The API key is missing or is not one of callsieve's clientKeys.");
    return key?.profile;
  }

  /** Metrics name models, tools and labels. Beyond loopback a scraper may use any name, and needs no key. */
  authoriseMetrics(request: IncomingMessage): void {
    if (this.#isOnLoopback()) this.#checkHost(request);
  }

  /** Throws unless the proxy serves only this machine's users, who could as well reach the upstream directly. */
  authoriseServerChange(request: IncomingMessage): void {
    if (this.#isOnLoopback() && !this.#hasUpstreamKey && this.#keys.size === 0) return;
    const message = `${describeRequest(request)} may change the server's models, so callsieve relays it only while it listens on loopback and holds no key. Send it to the server itself.`;
    throw new ApiError(403, { message, type: 'invalid_request_error', code: 'forbidden_route', param: null });
  }

  /** The listener is asked, and not the settings, because an app that mounts the plugin chooses its own address. */
  #isOnLoopback(): boolean {
    if (this.#listensOnLoopback !== undefined) return this.#listensOnLoopback;
    const address = this.#listener.address();
    if (address === null) return false;
    this.#listensOnLoopback = typeof address === 'object' && isLoopback(address.address);
    return this.#listensOnLoopback;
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

  /** The upstream sees our own Host header, so its guard against DNS rebinding, such as Ollama's, is ours to keep. */
  #checkHost({ headers: { host }, socket }: IncomingMessage): void {
    if (!this.#hasUpstreamKey && !this.#isOnLoopback()) return;
    const isLocal = this.#isOnLoopback() || isLoopback(socket.remoteAddress ?? '');
    // A browser always sends the header.
    if (isLocal && (host === undefined || host === this.#lastSafeHost)) return;
    const name = URL.parse(`http://${host ?? ''}`)?.hostname ?? '';
    if (isLocal && cannotBeRebound(name)) this.#lastSafeHost = host;
    else if (!matchesAny(this.#settings.allowedHosts, name)) {
      const reason = this.#hasUpstreamKey ? 'lends its upstream key on loopback only' : 'serves this machine only';
      throw apiError(
        'forbidden_origin',
        `This proxy ${reason}. To allow the host ${JSON.stringify(name)}, set clientKeys or add it to allowedHosts.`,
      );
    }
  }
}

// Decides what happens to a request whose path is not exactly that of a checked route.
import { type ApiError, apiError } from '../core/api-error.ts';
import { READING_METHODS } from '../core/http.ts';
import type { Protocol } from '../protocols/protocol.ts';
import type { Routing } from '../protocols/routing.ts';
import { normalisePath, segmentsOf } from './request-path.ts';

/** A route that leads to the upstream. */
export interface UpstreamRoute {
  kind: 'checked' | 'relayed';
  protocol: Protocol;
  /** The path on the upstream, under `root`. */
  path: string;
  root: Routing['upstreamRoot'];
  /** The request may change the server's models, which not every client is allowed to do. */
  mayChangeServer?: boolean;
}

interface RefusedRoute {
  kind: 'refused';
  /** The protocol in whose shape the error is written. */
  protocol: Protocol;
  error: ApiError;
}

export type Route = UpstreamRoute | RefusedRoute;

/** These methods never make a model answer, so they may be relayed even on a checked path. */
const METHODS_WITHOUT_COMPLETION = [...READING_METHODS, 'DELETE'];

/**
 * The paths outside every prefix from which clients learn what the server is. Ollama's CLI asks `/`, and clients of
 * llama.cpp ask `/props` and `/health`. A client whose base URL lacks `/v1` asks `/models`.
 */
const DISCOVERY_PATHS = new Map<string, Routing['upstreamRoot']>([
  ['/', 'server'],
  ['/props', 'server'],
  ['/health', 'server'],
  ['/models', 'baseUrl'],
]);

function upstreamRoute(kind: UpstreamRoute['kind'], protocol: Protocol, pathAfterPrefix: string): UpstreamRoute {
  const { prefix, upstreamRoot } = protocol.routing;
  return {
    kind,
    protocol,
    root: upstreamRoot,
    path: upstreamRoot === 'server' ? prefix + pathAfterPrefix : pathAfterPrefix,
  };
}

/** `infix` is whatever stands between the prefix and the protocol's path, such as Azure's `/deployments/NAME`. */
export const checkedRoute = (protocol: Protocol, infix = ''): UpstreamRoute =>
  upstreamRoute('checked', protocol, infix + protocol.path);

/** Returns the route for another spelling of the protocol's path, unless it begins with a prefix that we do not know. */
function routeOfSpelling(protocol: Protocol, segments: string[]): UpstreamRoute | undefined {
  const leading = segments.slice(0, 1 - protocol.path.split('/').length);
  const prefixAt = leading.findLastIndex((segment) => protocol.routing.prefixSegment.test(segment));
  if (prefixAt < 0 && leading.length > 0) return undefined;
  const infix = leading.slice(prefixAt + 1).map((segment) => `/${encodeURIComponent(segment)}`);
  return checkedRoute(protocol, infix.join(''));
}

function unknownRoute(method: string, path: string, proxyUrl: string): ApiError {
  return apiError(
    'unknown_route',
    `No route for ${method} ${path.slice(0, 200)}. The base URL is ${proxyUrl}/v1 for OpenAI clients and ${proxyUrl} for Anthropic's and Ollama's.`,
  );
}

/**
 * A path that an upstream could take for a checked route is checked or refused. It is never relayed, because its calls
 * would then reach the client unchecked. A path that no protocol owns is treated as the first protocol's.
 */
export function resolveRoute(protocols: readonly Protocol[], method: string, path: string, proxyUrl: string): Route {
  const segments = segmentsOf(path);
  const normalised = normalisePath(path);
  const checked = protocols.find(({ routing }) => routing.isCheckedPath(normalised));
  const protocol =
    checked ?? protocols.find(({ routing }) => routing.ownsPath?.(segments)) ?? (protocols[0] as Protocol);
  const refuse = (error: ApiError): Route => ({ kind: 'refused', protocol, error });

  if (segments.some((segment) => /^\.+$/.test(segment)))
    return refuse(apiError('invalid_request', 'A path must not hold "." or ".." segments.'));
  if (checked && !METHODS_WITHOUT_COMPLETION.includes(method)) {
    if (method !== 'POST') return refuse(apiError('method_not_allowed', `Use POST for ${protocol.path}.`));
    return routeOfSpelling(protocol, segments) ?? refuse(unknownRoute(method, path, proxyUrl));
  }
  const isRead = READING_METHODS.includes(method);
  const root = isRead && DISCOVERY_PATHS.get(path || '/');
  if (root) return { kind: 'relayed', protocol, root, path: path || '/' };
  const { prefix } = protocol.routing;
  if (!path.startsWith(`${prefix}/`)) return refuse(unknownRoute(method, path, proxyUrl));
  const mayChangeServer = !isRead && protocols.some(({ routing }) => routing.mayChangeServer?.(normalised));
  return { ...upstreamRoute('relayed', protocol, path.slice(prefix.length)), mayChangeServer };
}

// Decides what happens to a request whose path is not exactly that of a checked route.
import { unescape as percentDecode } from 'node:querystring';
import { type ApiError, apiError } from '../core/api-error.ts';
import type { Protocol } from '../protocols/protocol.ts';

/** A route that leads to the upstream. */
export interface UpstreamRoute {
  kind: 'checked' | 'relayed';
  protocol: Protocol;
  /** The path on the upstream, under the root that the protocol's routing names. */
  path: string;
}

interface RefusedRoute {
  kind: 'refused';
  /** The protocol in whose shape the error is written. */
  protocol: Protocol;
  error: ApiError;
}

export type Route = UpstreamRoute | RefusedRoute;

/** These methods never make a model answer, so they may be relayed even on a checked path. */
const METHODS_WITHOUT_COMPLETION = ['GET', 'HEAD', 'OPTIONS', 'DELETE'];
/** A path may be percent-decoded by several servers in a row. No real chain decodes it this often. */
const DECODING_ROUNDS = 4;

function upstreamRoute(kind: UpstreamRoute['kind'], protocol: Protocol, pathAfterPrefix: string): UpstreamRoute {
  const { prefix, upstreamRoot } = protocol.routing;
  return { kind, protocol, path: upstreamRoot === 'origin' ? prefix + pathAfterPrefix : pathAfterPrefix };
}

/** `infix` is whatever stands between the prefix and the protocol's path, such as Azure's `/deployments/NAME`. */
export const checkedRoute = (protocol: Protocol, infix = ''): UpstreamRoute =>
  upstreamRoute('checked', protocol, infix + protocol.path);

/** Splits a path into segments as the most lenient server would. */
function segmentsOf(path: string): string[] {
  let decoded = path;
  for (let round = 0; round < DECODING_ROUNDS; round++) decoded = percentDecode(decoded);
  return decoded
    .split(/[/\\]/)
    .map((segment) => segment.replace(/[;?#\0].*/s, '').trim())
    .filter(Boolean);
}

/** Returns the route for another spelling of the protocol's path, unless it begins with a prefix that we do not know. */
function routeOfSpelling(protocol: Protocol, segments: string[]): UpstreamRoute | undefined {
  const leading = segments.slice(0, 1 - protocol.path.split('/').length);
  const prefixAt = leading.findLastIndex((segment) => protocol.routing.prefixSegment.test(segment));
  if (prefixAt < 0 && leading.length > 0) return undefined;
  const infix = leading.slice(prefixAt + 1).map((segment) => `/${encodeURIComponent(segment)}`);
  return checkedRoute(protocol, infix.join(''));
}

function unknownRoute(method: string, path: string, proxyUrl: string): ApiError {
  const hint = path.startsWith('/api/') ? " Ollama's own API is not served: use its OpenAI-compatible one." : '';
  return apiError(
    'unknown_route',
    `No route for ${method} ${path.slice(0, 200)}. The base URL is ${proxyUrl}/v1 for OpenAI clients and ${proxyUrl} for Anthropic ones.${hint}`,
  );
}

/**
 * A path that an upstream could take for a checked route is checked or refused. It is never relayed, because its calls
 * would then reach the client unchecked. A path that no protocol owns is treated as the first protocol's.
 */
export function resolveRoute(protocols: readonly Protocol[], method: string, path: string, proxyUrl: string): Route {
  const segments = segmentsOf(path);
  // The extension is dropped because routers in the style of Rails take `completions.json` for `completions`.
  const normalised = `/${segments.join('/')}`.toLowerCase().replace(/\.\w*$/, '');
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
  const { prefix } = protocol.routing;
  return path.startsWith(`${prefix}/`)
    ? upstreamRoute('relayed', protocol, path.slice(prefix.length))
    : refuse(unknownRoute(method, path, proxyUrl));
}

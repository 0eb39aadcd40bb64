import type { IncomingHttpHeaders } from 'node:http';
import type { HeaderMap } from '../core/http.ts';

/** Headers that describe one connection, or a body's transport, and so are not passed on. */
const HOP_BY_HOP = [
  'connection',
  'keep-alive',
  'proxy-connection',
  'proxy-authenticate',
  'proxy-authorization',
  'te',
  'trailer',
  'transfer-encoding',
  'upgrade',
  'content-length',
];
const NOT_FOR_UPSTREAM = new Set([...HOP_BY_HOP, 'host', 'expect']);
/** `alt-svc` is dropped because it would tell the client to connect to the upstream directly, without the proxy. */
const NOT_FOR_CLIENT = new Set([...HOP_BY_HOP, 'alt-svc']);

/** The headers in which clients send an API key. `authorization` holds it as a bearer token. */
export const KEY_HEADERS = ['authorization', 'x-api-key', 'api-key', 'x-goog-api-key'] as const;

function endToEndHeaders(headers: HeaderMap, dropped: Set<string>): HeaderMap {
  const { connection } = headers;
  const namedInConnection =
    connection && connection !== 'keep-alive' ? `${connection}`.toLowerCase().split(/\s*,\s*/) : undefined;
  const kept: HeaderMap = {};
  for (const name in headers) {
    if (!dropped.has(name) && !name.startsWith('x-callsieve-') && !namedInConnection?.includes(name))
      kept[name] = headers[name];
  }
  return kept;
}

export const forClient = (headers: HeaderMap): HeaderMap => endToEndHeaders(headers, NOT_FOR_CLIENT);

export interface Credentials {
  /** The key that callsieve is configured to send to the upstream. */
  apiKey?: string;
  /** The client's key is one of callsieve's own, so it is never passed on. */
  clientKeyIsOurs: boolean;
}

export function forUpstream(incoming: IncomingHttpHeaders, { apiKey, clientKeyIsOurs }: Credentials): HeaderMap {
  const headers = endToEndHeaders(incoming, NOT_FOR_UPSTREAM);
  if (!apiKey && !clientKeyIsOurs) return headers;
  for (const name of KEY_HEADERS) delete headers[name];
  if (!apiKey) return headers;
  // Our key goes in the header that the client used, since the client knows which one its kind of server reads.
  const name =
    KEY_HEADERS.find((used) => incoming[used]) ?? (incoming['anthropic-version'] ? 'x-api-key' : 'authorization');
  headers[name] = name === 'authorization' ? `Bearer ${apiKey}` : apiKey;
  return headers;
}

/**
 * A retry has another body, so the first body's digests are dropped. It also gets its own idempotency key, because a
 * gateway would answer a repeated key with the reply that we have just rejected.
 */
export function forRetry(
  { 'content-md5': _md5, 'content-digest': _digest, ...headers }: HeaderMap,
  attempt: number,
): HeaderMap {
  const key = headers['idempotency-key'];
  return key ? { ...headers, 'idempotency-key': `${key}-${attempt}` } : headers;
}

/** A credential can be in any header, so another server than the client's own gets only those that describe the request. */
const FOR_ANY_SERVER = ['content-type', 'accept', 'user-agent', 'anthropic-version', 'anthropic-beta', 'traceparent'];

export const forOtherUpstream = (incoming: IncomingHttpHeaders, apiKey: string | undefined): HeaderMap =>
  forUpstream(Object.fromEntries(Object.entries(incoming).filter(([name]) => FOR_ANY_SERVER.includes(name))), {
    apiKey,
    clientKeyIsOurs: false,
  });

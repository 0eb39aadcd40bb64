import { type ApiError, apiError } from '../core/api-error.ts';
import type { UpstreamServer } from './upstream-server.ts';

type NetworkError = Error & { code?: string; socket?: { bytesRead?: number } | null };

/** A server closes an idle connection at a moment of its own choosing, which may be just as a request sets out on it. */
export function wasStaleConnection({ code, socket }: NetworkError): boolean {
  return code === 'ECONNRESET' || code === 'EPIPE' || (code === 'UND_ERR_SOCKET' && Boolean(socket?.bytesRead));
}

function causeOf({ code = '', message }: NetworkError): string {
  if (/^ERR_SSL_(WRONG_VERSION_NUMBER|PACKET_LENGTH_TOO_LONG)$/.test(code))
    return 'it does not speak TLS. If it is a plain HTTP server, use http://';
  const isUntrusted = /SELF_SIGNED|ISSUER_CERT|LEAF_SIGNATURE/.test(code);
  // An error for several addresses has no message.
  return `${message || code}.${isUntrusted ? ' To trust a private certificate authority, set upstream.caFile.' : ''}`;
}

export function networkError(error: NetworkError, { settings: { url, timeoutMs }, via }: UpstreamServer): ApiError {
  const { code } = error;
  if (code === 'UND_ERR_HEADERS_TIMEOUT' || code === 'UND_ERR_BODY_TIMEOUT') {
    return apiError('upstream_timeout', `The upstream at ${url} was silent for ${timeoutMs} ms (upstream.timeoutMs).`);
  }
  const way = via ? ` through the proxy at ${via}` : '';
  return apiError('upstream_unreachable', `The connection to the upstream at ${url}${way} failed: ${causeOf(error)}`);
}

/** Followed by us, a redirect would carry our key elsewhere; followed by the client, its calls would go unchecked. */
export const redirectError = (status: number, location: unknown): ApiError =>
  apiError(
    'upstream_redirect',
    `The upstream answered ${status}, a redirect to ${`${location}`.split('?')[0]}. Set upstream.url to the final address.`,
  );

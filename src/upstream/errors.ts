import { type ApiError, apiError } from '../core/api-error.ts';
import type { UpstreamServer } from './upstream-server.ts';

type NetworkError = Error & { code?: string };

function causeOf({ code = '', message }: NetworkError): string {
  if (/^ERR_SSL_(WRONG_VERSION_NUMBER|PACKET_LENGTH_TOO_LONG)$/.test(code))
    return 'it does not speak TLS. If it is a plain HTTP server, use http://';
  const isUntrusted = /SELF_SIGNED|ISSUER_CERT|LEAF_SIGNATURE/.test(code);
  // When several addresses were tried, Node's error has a code but no message.
  return `${message || code}.${isUntrusted ? ' To trust a private certificate authority, set upstream.caFile.' : ''}`;
}

export function networkError(error: NetworkError, { settings, forwardProxyHost }: UpstreamServer): ApiError {
  const { url, timeoutMs } = settings;
  const { code } = error;
  if (code === 'UND_ERR_HEADERS_TIMEOUT' || code === 'UND_ERR_BODY_TIMEOUT') {
    return apiError('upstream_timeout', `The upstream at ${url} was silent for ${timeoutMs} ms (upstream.timeoutMs).`);
  }
  const viaProxy = forwardProxyHost ? ` through the proxy at ${forwardProxyHost}` : '';
  return apiError(
    'upstream_unreachable',
    `The connection to the upstream at ${url}${viaProxy} failed: ${causeOf(error)}`,
  );
}

/**
 * A redirect is an error. If we followed it, our key would go to another host. If the client followed it, its calls
 * would go unchecked.
 */
export const redirectError = (status: number, location: unknown): ApiError =>
  apiError(
    'upstream_redirect',
    `The upstream answered ${status}, a redirect to ${`${location}`.split('?')[0]}. Set upstream.url to the final address.`,
  );

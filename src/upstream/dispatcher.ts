import { existsSync, readFileSync } from 'node:fs';
import type { LookupFunction } from 'node:net';
import { createSecureContext, rootCertificates, type SecureContext } from 'node:tls';
import { type Dispatcher, Pool, ProxyAgent } from 'undici';

/** Node gives an address 250 ms before it tries the next, which is too little for a server on another continent. */
const TRY_EVERY_ADDRESS = { autoSelectFamily: true, autoSelectFamilyAttemptTimeout: 1000 };

/**
 * Resolves `localhost` to both loopback addresses. A server may listen on one, while the hosts file names only the
 * other.
 */
const bothLoopbacks: LookupFunction = (_name, _options, found) =>
  process.nextTick(found, null, [
    { address: '127.0.0.1', family: 4 },
    { address: '::1', family: 6 },
  ]);

/**
 * Trusts `ca` beside the usual authorities. With the `ca` option, Node would parse them all again for every connection.
 */
function secureContextWith(ca: string): SecureContext {
  const extraFile = process.env.NODE_EXTRA_CA_CERTS;
  const extra = extraFile && existsSync(extraFile) ? [readFileSync(extraFile)] : [];
  return createSecureContext({ ca: [...rootCertificates, ...extra, ca] });
}

/** Creates the connection pool for a server. `ca` is the certificate of a private certificate authority. */
export function createDispatcher({ origin, hostname }: URL, proxy: URL | undefined, ca?: string): Dispatcher {
  const connect = { ...TRY_EVERY_ADDRESS, secureContext: ca ? secureContextWith(ca) : undefined };
  if (proxy) return new ProxyAgent({ uri: proxy.href, requestTls: connect, proxyTls: connect, proxyTunnel: false });
  return new Pool(origin, { connect: { ...connect, lookup: hostname === 'localhost' ? bothLoopbacks : undefined } });
}

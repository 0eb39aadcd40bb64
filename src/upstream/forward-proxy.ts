// Reads HTTP_PROXY, HTTPS_PROXY and NO_PROXY. undici's own reader is not used, because it knows no address ranges,
// refuses `host:port` without a scheme, and reads the environment again for every request.
import { BlockList, isIP } from 'node:net';
import { InputError } from '../util/input-error.ts';
import { isLoopback } from '../util/loopback.ts';

const unbracketed = (host: string) => host.replace(/^\[(.*)\]$/, '$1');

function isInRange(address: string, range: string): boolean {
  const [base = '', bits] = range.split('/');
  const version = isIP(address);
  const width = version === 4 ? 32 : 128;
  const prefix = Number(bits ?? width);
  if (isIP(base) !== version || !/^\d+$/.test(bits ?? '0') || prefix > width) return false;
  const family = version === 4 ? 'ipv4' : 'ipv6';
  const list = new BlockList();
  list.addSubnet(base, prefix, family);
  return list.check(address, family);
}

/** Whether an entry of NO_PROXY covers the URL. It is `*`, a domain, an address or a range, and may end with a port. */
function exempts(entry: string, { hostname, port, protocol }: URL): boolean {
  const [, given = entry, onlyPort] = /^([^:]+|\[.*\]):(\d+)$/.exec(entry) ?? [];
  if (onlyPort && onlyPort !== (port || (protocol === 'https:' ? '443' : '80'))) return false;
  if (given === '*') return true;
  const host = unbracketed(hostname);
  return isIP(host) ? isInRange(host, unbracketed(given)) : `.${host}`.endsWith(`.${given.replace(/^\*?\./, '')}`);
}

/** The forward proxy through which `url` is to be reached, if any. */
export function forwardProxyFor(url: URL, env: NodeJS.ProcessEnv): URL | undefined {
  const lowerCase = `${url.protocol.slice(0, -1)}_proxy`;
  const name = env[lowerCase] ? lowerCase : lowerCase.toUpperCase();
  const value = env[name]?.trim();
  const exemptions = (env.no_proxy || env.NO_PROXY)?.toLowerCase().match(/[^\s,]+/g) ?? [];
  if (!value || isLoopback(url.hostname) || exemptions.some((entry) => exempts(entry, url))) return undefined;
  const proxy = URL.parse(value.includes('://') ? value : `http://${value}`);
  // The value is not shown, since it may hold a password.
  if (!proxy || !/^(https?|socks5?):$/.test(proxy.protocol))
    throw new InputError(`${name} is not a proxy's URL, such as http://proxy.example:3128`);
  return proxy;
}

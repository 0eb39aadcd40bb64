// Gives `sslmode` the meaning that it has in psql. Left to itself, pg verifies the certificate in every mode, and never
// tries a second way of connecting.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';

/** The modes to give pg for each of psql's, in the order in which they are tried. */
const TRIED: Record<string, string[]> = {
  disable: ['disable'],
  allow: ['disable', 'require'],
  prefer: ['require', 'disable'],
  require: ['require'],
  'verify-ca': ['verify-ca'],
  'verify-full': ['verify-full'],
};

const OWN_PARAMETERS = /^(sslmode|sslrootcert|sslcert|sslkey|uselibpqcompat)=/;

/** Returns the URLs to connect to, in order. */
export function tlsVariants(url: string, env = process.env): string[] {
  const [base = '', query = ''] = url.split(/\?(.*)/s);
  const given = new URLSearchParams(query);
  const setting = (name: string) => given.get(name) || env[`PG${name.toUpperCase()}`];
  function file(name: string, usualName: string): string | undefined {
    const usual = join(env.APPDATA ? join(env.APPDATA, 'postgresql') : join(homedir(), '.postgresql'), usualName);
    return setting(name) || (existsSync(usual) ? usual : undefined);
  }

  // A URL that asks for TLS in one of pg's own ways is left to pg, so that it never gets less than it asked for.
  const asksOtherwise = !given.has('sslmode') && [...given.keys()].some((name) => name.startsWith('ssl'));
  if (asksOtherwise || setting('sslmode') === 'no-verify') return [url];

  const root = file('sslrootcert', 'root.crt');
  const mode = setting('sslmode') || (root === 'system' ? 'verify-full' : 'prefer');
  if (!Object.hasOwn(TRIED, mode)) throw new Error(`sslmode must be one of ${Object.keys(TRIED).join(', ')}`);
  if (root === 'system' && mode !== 'verify-full') throw new Error('sslrootcert=system needs sslmode=verify-full');

  const rest = `${base}?${query
    .split('&')
    .filter((parameter) => !OWN_PARAMETERS.test(parameter))
    .join('&')}`;
  const files = Object.entries({
    sslrootcert: root === 'system' ? undefined : root,
    sslcert: file('sslcert', 'postgresql.crt'),
    sslkey: file('sslkey', 'postgresql.key'),
  }).flatMap(([name, path]) => (path ? `&${name}=${encodeURIComponent(path)}` : []));
  const withMode = (each: string) =>
    `${rest}&uselibpqcompat=true&sslmode=${each}${each === 'disable' ? '' : files.join('')}`;
  const isUnixSocket = new pg.Client(withMode('disable')).host.startsWith('/');
  return (TRIED[isUnixSocket ? 'disable' : mode] ?? []).map(withMode);
}

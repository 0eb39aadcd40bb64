import { isLoopback } from '../util/loopback.ts';
import { didYouMean } from '../util/text/similarity.ts';
import type { Layers } from './layer.ts';
import { upstreamsOf } from './profile.ts';
import type { Settings } from './settings.ts';

/** Refuses client keys that cannot work, and settings that would let anyone on the network use an upstream's key. */
export function checkAccess(settings: Settings, layers: Layers): void {
  const { host, profiles, clientKeys } = settings;
  const positions = new Map<string, number>();
  for (const [index, { key, profile }] of clientKeys.entries()) {
    if (positions.has(key)) throw layers.error(`/clientKeys/${index}`, `repeats clientKeys[${positions.get(key)}]`);
    positions.set(key, index);
    if (profile === undefined || Object.hasOwn(profiles, profile)) continue;
    const meant = didYouMean(profile, Object.keys(profiles));
    const advice = meant ? `did you mean ${meant}?` : 'there are none';
    throw layers.error(`/clientKeys/${index}/profile`, `names no profile; ${advice}`);
  }

  if (clientKeys.length > 0 || isLoopback(host)) return;
  const holder = upstreamsOf(settings).find(({ upstream }) => upstream.apiKey);
  if (!holder) return;
  throw layers.error(
    `${holder.pointer}/apiKey`,
    `could be spent by anyone who reaches ${host}; set clientKeys (CALLSIEVE_CLIENT_KEYS), or listen on 127.0.0.1`,
  );
}

/** A proxy that is its own upstream would forward each request to itself until memory ran out. */
export function refuseLoop(settings: Settings, layers: Layers): void {
  const { host, port } = settings;
  const isLocal = (name: string) => ['localhost', '127.0.0.1', '0.0.0.0', '::'].includes(name);
  for (const { pointer, upstream } of upstreamsOf(settings)) {
    const url = new URL(upstream.url);
    if (url.port !== String(port) || (url.hostname !== host && !(isLocal(url.hostname) && isLocal(host)))) continue;
    throw layers.error(
      `${pointer}/url`,
      "is the address that callsieve itself listens on; give the model server's, or another --port",
    );
  }
}

import { setTimeout as sleep } from 'node:timers/promises';
import { upstreamsOf } from '../config/profile.ts';
import type { Settings } from '../config/settings.ts';
import { ApiError } from '../core/api-error.ts';
import { forUpstream } from './headers.ts';
import { UpstreamClient } from './upstream-client.ts';
import { identityOf, type UpstreamServer, type UpstreamServers } from './upstream-server.ts';

const CACHE_MS = 10_000;
/** How long a caller waits for a fresh status. Kubernetes gives a readiness probe one second. */
const WAIT_MS = 500;

export interface UpstreamStatus {
  /** This is absent until the first probe has ended. */
  reachable?: boolean;
  /** The status with which the upstream answered `GET /models`. */
  status?: number;
  error?: unknown;
}

async function requestModels(server: UpstreamServer): Promise<UpstreamStatus> {
  const client = new UpstreamClient(
    server,
    server.pathTo('/models'),
    forUpstream({}, { apiKey: server.settings.apiKey, clientKeyIsOurs: false }),
  );
  let status: number | undefined;
  const timer = setTimeout(() => client.stop(), CACHE_MS).unref();
  try {
    await client.relay('GET', null, { head: (given) => (status = given), data: () => undefined });
    return { reachable: status !== undefined, status };
  } catch (error) {
    return { reachable: false, error: error instanceof ApiError ? error.fields.code : undefined };
  } finally {
    clearTimeout(timer);
  }
}

/**
 * Returns a function that gives the upstream's latest status. Calling it probes the upstream at most once in ten
 * seconds.
 */
function createProbe(server: UpstreamServer): () => Promise<UpstreamStatus> {
  let latest: UpstreamStatus = {};
  let probedAt = Number.NEGATIVE_INFINITY;
  return async () => {
    if (performance.now() - probedAt > CACHE_MS) {
      probedAt = performance.now();
      const probing = requestModels(server).then((status) => (latest = status));
      await Promise.race([probing, sleep(WAIT_MS, undefined, { ref: false })]);
    }
    return latest;
  };
}

export interface UpstreamStatuses {
  /** The status of the default upstream. */
  upstream?: UpstreamStatus;
  /** The other servers, each under the first setting that names it, such as `profiles.local.upstream`. */
  otherUpstreams?: Record<string, UpstreamStatus>;
}

/** Returns a function that gives the latest status of every server that the settings name. */
export function createProbes(settings: Settings, servers: UpstreamServers): () => Promise<UpstreamStatuses> {
  const probes = new Map<string, { setting: string; probe: () => Promise<UpstreamStatus> }>();
  for (const { pointer, upstream } of upstreamsOf(settings)) {
    if (probes.has(identityOf(upstream))) continue;
    const setting = pointer.slice(1).replaceAll('/', '.');
    probes.set(identityOf(upstream), { setting, probe: createProbe(servers.of(upstream)) });
  }
  return async () => {
    const [first, ...others] = await Promise.all(
      [...probes.values()].map(async ({ setting, probe }) => [setting, await probe()] as const),
    );
    return { upstream: first?.[1], otherUpstreams: others.length > 0 ? Object.fromEntries(others) : undefined };
  };
}

import { setTimeout as sleep } from 'node:timers/promises';
import { ApiError } from '../core/api-error.ts';
import { forUpstream } from './headers.ts';
import { UpstreamClient } from './upstream-client.ts';
import type { UpstreamServer } from './upstream-server.ts';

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
export function createProbe(server: UpstreamServer): () => Promise<UpstreamStatus> {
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

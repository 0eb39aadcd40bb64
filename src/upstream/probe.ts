import { setTimeout as sleep } from 'node:timers/promises';
import { ApiError } from '../core/api-error.ts';
import { forUpstream } from './headers.ts';
import { UpstreamClient } from './upstream-client.ts';
import type { UpstreamServer } from './upstream-server.ts';

const FRESH_MS = 10_000;
/** Less than the second that Kubernetes gives a probe. */
const WAIT_MS = 500;

export interface UpstreamStatus {
  /** Absent until the first answer. */
  reachable?: boolean;
  /** Of `GET /models`. */
  status?: number;
  error?: unknown;
}

async function ask(target: UpstreamServer): Promise<UpstreamStatus> {
  const link = new UpstreamClient(
    target,
    target.pathTo('/models'),
    forUpstream({}, { apiKey: target.settings.apiKey, clientKeyIsOurs: false }),
  );
  let status: number | undefined;
  const timer = setTimeout(() => link.stop(), FRESH_MS).unref();
  try {
    await link.relay('GET', null, { head: (given) => (status = given), data: () => undefined });
    return { reachable: status !== undefined, status };
  } catch (error) {
    return { reachable: false, error: error instanceof ApiError ? error.fields.code : undefined };
  } finally {
    clearTimeout(timer);
  }
}

/** Gives the upstream's latest known status. It asks only when asked, and at most once in ten seconds. */
export function createProbe(target: UpstreamServer): () => Promise<UpstreamStatus> {
  let known: UpstreamStatus = {};
  let askedAt = Number.NEGATIVE_INFINITY;
  return async () => {
    if (performance.now() - askedAt > FRESH_MS) {
      askedAt = performance.now();
      const asking = ask(target).then((status) => (known = status));
      await Promise.race([asking, sleep(WAIT_MS, undefined, { ref: false })]);
    }
    return known;
  };
}

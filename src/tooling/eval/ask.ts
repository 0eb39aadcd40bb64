import { setTimeout as sleep } from 'node:timers/promises';
import { forUpstream } from '../../upstream/headers.ts';
import { UpstreamClient } from '../../upstream/upstream-client.ts';
import type { UpstreamServer } from '../../upstream/upstream-server.ts';
import type { Chunks } from '../../util/chunks.ts';

/** One response of the model server. */
export interface TimedResponse {
  status: number;
  body: string;
  ms: number;
}

const BUSY = [429, 503];
const WAITS = 4;
const LONGEST_WAIT_S = 60;

/** Posts a request and reads the whole response. A busy server is waited for, since that says nothing of the model. */
export async function ask(server: UpstreamServer, path: string, request: Chunks): Promise<TimedResponse> {
  const headers = forUpstream(
    { 'content-type': 'application/json' },
    { apiKey: server.settings.apiKey, clientKeyIsOurs: false },
  );
  for (let waits = 0; ; waits++) {
    const chunks: Buffer[] = [];
    const started = performance.now();
    let status = 0;
    let retryAfter = Number.NaN;
    await new UpstreamClient(server, server.pathTo(path), headers).send(
      request,
      {
        head(given, received) {
          status = given;
          retryAfter = Number(received['retry-after']);
        },
        data: (chunk) => void chunks.push(chunk),
      },
      1,
    );
    if (!BUSY.includes(status) || waits === WAITS)
      return { status, body: Buffer.concat(chunks).toString(), ms: Math.round(performance.now() - started) };
    await sleep(1000 * Math.min(retryAfter >= 0 ? retryAfter : 2 ** waits, LONGEST_WAIT_S));
  }
}

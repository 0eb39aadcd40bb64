// The two ends of the wire: a model server with prepared replies, and clients. Both are on loopback.
import { once } from 'node:events';
import { Agent, createServer, type IncomingMessage, request, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { finished } from 'node:stream/promises';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Outcome } from '../../src/core/events.ts';
import { ollama } from '../../test/ollama/wire.ts';
import { chat } from '../../test/support/wire/chat.ts';
import { messages } from '../../test/support/wire/messages.ts';
import { createResponses } from '../../test/support/wire/responses.ts';
import { bodiesOf, SHAPES } from './bodies.ts';
import type { Workload } from './workloads.ts';

const DIALECTS = { chat, messages, ollama, responses: createResponses() };

function prepare({ protocol = 'chat', stream, replies, pace = () => nextTurn() }: Workload) {
  const dialect = DIALECTS[protocol];
  const asked = { store: false, messages: [] };
  const prepared = replies.map((said, serial) =>
    (stream ? dialect.events(said, asked, serial) : [dialect.json(said, asked, serial)]).map((part) =>
      Buffer.from(part),
    ),
  );
  const streamType = protocol === 'ollama' ? 'application/x-ndjson' : 'text/event-stream';
  return async (response: ServerResponse, isRetry: boolean) => {
    const parts = prepared[isRetry ? 1 : 0] as Buffer[];
    response.setHeader('content-type', stream ? streamType : 'application/json');
    if (!stream) return response.end(parts[0]);
    for (const [index, part] of parts.entries()) {
      if (!response.write(part)) await once(response, 'drain');
      await pace(index);
    }
    return response.end();
  };
}

/** Serves the workloads, each under its position as the idempotency key, to which a retry adds its number. */
export async function serve(...workloads: Workload[]): Promise<{ url: string; close(): void }> {
  const answers = workloads.map(prepare);
  const server = createServer({ keepAliveTimeout: 60_000 }, (incoming, response) => {
    const [position, attempt] = `${incoming.headers['idempotency-key']}`.split('-');
    incoming.resume().on('end', () => answers[Number(position)]?.(response, attempt !== undefined));
  });
  await once(server.listen({ port: 0, host: '127.0.0.1', backlog: 4096 }), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    close: () => server.close().closeAllConnections(),
  };
}

const agent = new Agent({ keepAlive: true });

/** Returns what sends the workload's next request and resolves when its response begins. */
export function opener(port: number, workload: Workload, position = 0): () => Promise<IncomingMessage> {
  const nextBody = bodiesOf(workload);
  const { path } = SHAPES[workload.protocol ?? 'chat'];
  const headers = { 'content-type': 'application/json', 'idempotency-key': position };
  return async () =>
    (
      await once(request({ host: '127.0.0.1', port, agent, method: 'POST', path, headers }).end(nextBody()), 'response')
    )[0];
}

/** Throws unless the response has the outcome, where it states one, and otherwise unless it is a success. */
export async function readToEnd(response: IncomingMessage, outcome: Outcome = 'passed'): Promise<void> {
  let last: Buffer | undefined;
  await finished(response.on('data', (chunk) => (last = chunk)));
  const stated = response.headers['x-callsieve-outcome'];
  const isSuccess = () => response.statusCode === 200 && !/"error":[{"]/.test(`${last?.subarray(-2000)}`);
  if (stated ? stated !== outcome : !isSuccess())
    throw new Error(`unexpected ${response.statusCode} (${stated}): ${last?.subarray(-300)}`);
}

/** Runs `task` in several loops at once for some seconds, and returns how often it ran. */
export async function keepDoing(task: () => Promise<unknown>, loops: number, seconds: number): Promise<number> {
  const until = performance.now() + seconds * 1000;
  let count = 0;
  const loop = async () => {
    for (; performance.now() < until; count++) await task();
  };
  await Promise.all(Array.from({ length: loops }, loop));
  return count;
}

export const quantile = (samples: number[], share: number): number =>
  samples.toSorted((a, b) => a - b)[Math.min(samples.length - 1, Math.floor(samples.length * share))] as number;

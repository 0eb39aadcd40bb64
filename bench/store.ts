// How fast the inspector answers from a full store, and whether that holds up proxied requests.
// npm run build && npx tsx bench/store.ts [--requests 1000000] [--days 29] [--postgres]
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { DAY } from '../src/store/buckets.ts';
import { WriteBuffer } from '../src/store/write-buffer.ts';
import { fill, makePair } from './store-fill.ts';

const TOKEN = 'a-token-for-the-benchmark';
const LIMIT_MS = 300;
const QUERIES = [
  ...[
    '',
    'since=1h',
    'since=24h',
    'since=7d',
    'tool=tool_0',
    'model=model-0',
    'label=label-0',
    'fault=wrong_type&since=7d',
  ].map((filter) => `overview?${filter}`),
  ...[
    '',
    'tool=tool_39',
    'model=model-5&label=label-7&tool=tool_39',
    'until=28d',
    'tool=none',
    'model=model-5&outcome=rejected',
  ].map((filter) => `requests?${filter}`),
  'requests/8888',
];

const { values } = parseArgs({
  options: {
    requests: { type: 'string', default: '1000000' },
    days: { type: 'string', default: '29' },
    postgres: { type: 'boolean' },
  },
});

const quantile = (times: number[], share: number) =>
  times.toSorted((a, b) => a - b)[Math.floor(share * (times.length - 1))] ?? 0;

async function timed(url: string, init: RequestInit): Promise<number> {
  const start = performance.now();
  const response = await fetch(url, init);
  const text = await response.text();
  if (response.status > 404) throw new Error(text);
  return performance.now() - start;
}

function timeEmit(): void {
  const pairs = Array.from({ length: 1000 }, () => makePair(Date.now()));
  const pending = new WriteBuffer();
  for (const [side, kind] of ['valid', 'faulty'].entries()) {
    const rounds = Array.from({ length: 100 }, (_, round) => {
      if (kind === 'faulty' || round === 0) pending.take();
      const start = performance.now();
      for (const pair of pairs) pending.add(pair[side as 0 | 1]);
      return performance.now() - start;
    });
    console.log(`Recording a ${kind} request takes ${quantile(rounds, 0.5).toFixed(1)} µs on the request path`);
  }
}

async function startProxy(store: string) {
  const reply = JSON.stringify({
    choices: [{ index: 0, message: { role: 'assistant', content: 'Hi' }, finish_reason: 'stop' }],
  });
  const upstream = createServer((_, response) =>
    response.writeHead(200, { 'content-type': 'application/json' }).end(reply),
  );
  await once(upstream.listen(0, '127.0.0.1').unref(), 'listening');
  const flags = [
    '--port',
    '0',
    '--store',
    store,
    '--upstream',
    `http://127.0.0.1:${(upstream.address() as AddressInfo).port}/v1`,
  ];
  const child = spawn(process.execPath, [fileURLToPath(new URL('../dist/cli/main.js', import.meta.url)), ...flags], {
    env: { CALLSIEVE_ADMIN_TOKEN: TOKEN, CALLSIEVE_RETENTION_MEGABYTES: '100000' },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  for await (const line of createInterface({ input: child.stdout })) {
    const { event, url } = JSON.parse(line);
    if (event !== 'listening') continue;
    setImmediate(() => child.stdout.resume());
    return { url: url as string, stop: () => child.kill() && once(child, 'exit') };
  }
  throw new Error('The proxy did not start');
}

/** Sends one request after another through the proxy for as long as `work` takes. */
async function proxiedDuring(url: string, work: Promise<unknown>): Promise<string> {
  const body = JSON.stringify({ model: 'model-0', messages: [{ role: 'user', content: 'Hi' }] });
  const times: number[] = [];
  const done = work.then(() => true);
  while (!(await Promise.race([done, sleep(2)])))
    times.push(await timed(`${url}/v1/chat/completions`, { method: 'POST', body }));
  const [median, p99, worst] = [0.5, 0.99, 1].map((share) => quantile(times, share).toFixed(1));
  return `median ${median} ms, p99 ${p99} ms, worst ${worst} ms (${times.length} requests)`;
}

async function timeQueries(url: string): Promise<void> {
  const rows: Record<string, object> = {};
  for (const query of QUERIES) {
    const times: number[] = [];
    while (times.length < 5)
      times.push(await timed(`${url}/_callsieve/api/${query}`, { headers: { authorization: `Bearer ${TOKEN}` } }));
    rows[query] = { 'median ms': Math.round(quantile(times, 0.5)), 'worst ms': Math.round(quantile(times, 1)) };
    if (quantile(times, 0.5) > LIMIT_MS) process.exitCode = 1;
  }
  console.table(rows);
}

const folder = mkdtempSync(join(tmpdir(), 'callsieve-bench-'));
const postgres = values.postgres ? await (await import('../test/support/postgres.ts')).startPostgres() : undefined;
try {
  const store = (await postgres?.newDatabase()) ?? join(folder, 'events.db');
  console.log(`${cpus().length} × ${cpus()[0]?.model}, Node ${process.version}, ${postgres ? 'PostgreSQL' : 'SQLite'}`);
  timeEmit();
  const start = performance.now();
  await fill(store, Number(values.requests), Number(values.days) * DAY);
  console.log(
    `Stored ${values.requests} requests with faults, and counted as many valid ones, in ${Math.round((performance.now() - start) / 1000)} s`,
  );

  const { url, stop } = await startProxy(store);
  try {
    await proxiedDuring(url, sleep(2000));
    console.log(`Proxied requests alone: ${await proxiedDuring(url, sleep(3000))}`);
    console.log(`Proxied requests during those queries: ${await proxiedDuring(url, timeQueries(url))}`);
  } finally {
    await stop();
  }
} finally {
  await postgres?.close();
  rmSync(folder, { recursive: true });
}

// npm run soak [-- --requests N --seed N]: see docs/contributing.md.
import { renameSync, writeFileSync } from 'node:fs';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { hasPostgres, startPostgres } from '../support/postgres.ts';
import { auditMemory, auditSockets, auditStore } from './audit.ts';
import { agent, visit } from './client.ts';
import { startModel } from './model.ts';
import { NGINX, startNginx } from './nginx.ts';
import { planOf, profilesFor } from './plan.ts';
import { type Gauge, Replica } from './replica.ts';
import { Tally } from './tally.ts';

const CLIENTS = 64;
const MEASURES = 10;
const STALL_MS = 5000;
const RELOAD_MS = 2000;

const { values } = parseArgs({
  options: { requests: { type: 'string', default: '200000' }, seed: { type: 'string', default: '1' } },
});
const [requests, seed] = [Number(values.requests), Number(values.seed)];
if (!Number.isInteger(requests) || requests < 1000 || !Number.isInteger(seed) || !hasPostgres || !NGINX) {
  console.error('The soak test needs nginx and PostgreSQL, a whole --seed, and --requests of 1000 or more.');
  process.exit(2);
}

const tally = new Tally();
const stopping = new AbortController();
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => stopping.abort(new Error(signal)));

function show(moment: string, { live, resident, descriptors }: Gauge): void {
  console.log(`${moment.padStart(9)}: ${live} MB live, ${resident} MB resident, ${descriptors} sockets and files`);
}

/** Measures one replica all the way, and restarts the other under load. Returns the rejections that clients saw. */
async function drive(port: number, steady: Replica, restarted: Replica): Promise<Map<string, number>> {
  const rejections = new Map<string, number>();
  const gauges: Gauge[] = [];
  let next = 0;
  async function keepAsking(): Promise<void> {
    while (next < requests && !stopping.signal.aborted) {
      const number = ++next;
      if (number === requests >> 1) await restarted.stop().then(() => restarted.start());
      if (number % Math.floor(requests / MEASURES) === 0) {
        const gauge = await steady.measure();
        gauges.push(gauge);
        show(number.toLocaleString('en'), gauge);
      }
      const seen = await visit(port, planOf(seed, number), tally);
      if (seen) rejections.set(...seen);
    }
  }
  await Promise.all(Array.from({ length: CLIENTS }, () => keepAsking().catch((error) => stopping.abort(error))));
  stopping.signal.throwIfAborted();
  auditMemory(gauges, tally);
  return rejections;
}

/** Replaces the settings file again and again, with a change that alters no outcome. Returns what stops this. */
function keepReloading(config: string, settings: object): () => void {
  let retryBudgetMs = 1_000_000;
  const timer = setInterval(() => {
    writeFileSync(`${config}.new`, JSON.stringify({ ...settings, retryBudgetMs: retryBudgetMs++ }));
    renameSync(`${config}.new`, config);
  }, RELOAD_MS);
  return () => clearInterval(timer);
}

const cleanUps: (() => unknown)[] = [];
try {
  const folder = await mkdtemp(join(tmpdir(), 'callsieve-soak-'));
  cleanUps.push(() => rm(folder, { recursive: true }));
  const postgres = await startPostgres();
  cleanUps.push(postgres.close);
  const model = await startModel(seed, tally);
  cleanUps.push(() => model.close().closeAllConnections());

  const store = await postgres.newDatabase();
  const config = join(folder, 'callsieve.json');
  const origin = `http://127.0.0.1:${(model.address() as AddressInfo).port}`;
  const upstream = { url: `${origin}/v1`, timeoutMs: STALL_MS };
  const profiles = profilesFor(origin);
  // nginx sends the name of its upstream block as the Host header.
  const settings = { upstream, store, allowedHosts: ['callsieve'], repair: false, recovery: ['feedback'], profiles };
  await writeFile(config, JSON.stringify(settings));
  const replicas = [new Replica(config, tally), new Replica(config, tally)] as const;
  const [steady, restarted] = replicas;
  const stopReplicas = () => Promise.all(replicas.map((replica) => replica.stop()));
  cleanUps.push(stopReplicas);
  await Promise.all(replicas.map((replica) => replica.start()));
  const nginx = await startNginx(folder, [steady.port, restarted.port]);
  cleanUps.push(nginx.stop, () => agent.destroy());

  const atStart = await steady.measure();
  show('start', atStart);
  const started = performance.now();
  const stopReloading = keepReloading(config, settings);
  const seenByClients = await drive(nginx.port, steady, restarted).finally(stopReloading);
  const seconds = Math.round((performance.now() - started) / 1000);
  await nginx.stop();
  show('idle', await auditSockets(steady, atStart, tally));
  await auditSockets(restarted, atStart, tally);
  await stopReplicas();
  await auditStore(store, [seenByClients, steady.rejections, restarted.rejections], tally);
  console.log(`\n${requests.toLocaleString('en')} requests from ${CLIENTS} clients in ${seconds} s, seed ${seed}\n`);
} finally {
  for (const cleanUp of cleanUps.reverse()) await cleanUp();
  tally.print();
}
process.exitCode = tally.isClean ? 0 : 1;

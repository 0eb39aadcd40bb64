import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Command } from 'commander';
import { pino } from 'pino';
import { resolveSettings } from '../config/resolve.ts';
import type { RequestDone } from '../core/events.ts';
import { startServer } from '../server/server.ts';
import { startScriptedModel } from '../tooling/demo/scripted-model.ts';
import { fillInspector, tour } from '../tooling/demo/tour.ts';
import { closeOnSignal, inspectorLink, newAdminToken } from './server-lifecycle.ts';

async function demo({
  keep = process.stdout.isTTY,
  host,
  port,
}: {
  keep?: boolean;
  host: string;
  port: number;
}): Promise<void> {
  // The demo has a store of its own, so that made-up faults never mix with real ones.
  const folder = mkdtempSync(join(tmpdir(), 'callsieve-demo-'));
  process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
  const store = join(folder, 'demo.db');
  const adminToken = newAdminToken();
  const settings = await resolveSettings({ upstream: await startScriptedModel(), host, port, store, adminToken });
  const logger = pino({ level: 'error' });
  const done = new Map<string, RequestDone>();
  const server = await startServer({
    settings,
    logger,
    onEvent: (event) => event.event === 'request_done' && done.set(event.requestId, event),
  });

  console.log('This is the real proxy before a scripted model, which makes its mistakes on purpose.\n');
  for await (const scene of tour(server.url, done)) console.log(scene);
  await fillInspector(server.url);
  // In a clone, `callsieve` is not on the PATH.
  const program = process.env.npm_lifecycle_event === 'demo' ? 'npm start --' : 'callsieve';
  console.log(`Inspector:     ${inspectorLink(server, adminToken)}`);
  console.log(`Command line:  ${program} stats --store ${store}`);
  console.log(`A real model:  ${program} --upstream ollama\n`);
  console.log(
    keep
      ? 'Press Ctrl+C to stop.'
      : 'The demo stops here, since this is no terminal. To keep the inspector running, add --keep.',
  );
  if (keep) closeOnSignal(server.close, settings, logger);
  else await server.close();
}

export const command = new Command('demo')
  .description('see it work, with no model and no key')
  .option('--keep', 'keep the inspector running afterwards (the default on a terminal)')
  .option('--no-keep', 'stop afterwards')
  .option('-p, --port <number>', 'the port to listen on; 0 takes a free one', Number, 0)
  .option('--host <address>', 'the address to listen on', '127.0.0.1')
  .action(demo);

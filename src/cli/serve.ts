import { Command } from 'commander';
import type { Flags } from '../config/load.ts';
import { SERVE_FLAGS } from './setting-flags.ts';
import { keepHeapSmall } from './small-heap.ts';

async function serve(flags: Flags): Promise<void> {
  keepHeapSmall();
  // The server is loaded only now, so that `--version` and `--help` answer without it.
  const { serveProxy } = await import('./serve-proxy.ts');
  await serveProxy(flags);
}

export const command = new Command('serve').description('run the proxy (the default command)').action(serve);

for (const flag of SERVE_FLAGS) command.addOption(flag);

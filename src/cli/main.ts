#!/usr/bin/env node
import { createRequire } from 'node:module';
import { Command, CommanderError } from 'commander';
import { InputError } from '../util/input-error.ts';
import { printableLines } from '../util/text/printable.ts';

/** Only the command that runs is loaded, which keeps each one's start quick. */
const COMMANDS: Record<string, () => Promise<{ command: Command }>> = {
  serve: () => import('./serve.ts'),
  run: () => import('./run.ts'),
  demo: () => import('./demo.ts'),
  logs: () => import('./logs.ts'),
  stats: () => import('./stats.ts'),
  lint: () => import('./lint.ts'),
  schema: () => import('./schema.ts'),
  check: () => import('./check.ts'),
  eval: () => import('./eval.ts'),
  config: () => import('./config.ts'),
};

function throwInsteadOfExiting(command: Command): void {
  command.exitOverride().commands.forEach(throwInsteadOfExiting);
}

async function run(): Promise<void> {
  const { description, version } = createRequire(import.meta.url)('../../package.json');
  const program = new Command('callsieve').description(description).version(version).enablePositionalOptions();
  const [first = ''] = process.argv.slice(2);
  const named = /^(-|$)/.test(first) && !/^(-h|--help)$/.test(first) ? 'serve' : first;
  for (const [name, load] of Object.entries(COMMANDS)) {
    if (name !== named && Object.hasOwn(COMMANDS, named)) continue;
    program.addCommand((await load()).command, { isDefault: name === named && name === 'serve' });
  }
  throwInsteadOfExiting(program);
  await program.parseAsync();
}

// A reader such as `head` may close the pipe early.
process.stdout.on('error', (error: NodeJS.ErrnoException) => process.exit(error.code === 'EPIPE' ? 0 : 1));

try {
  await run();
} catch (error) {
  if (error instanceof InputError) console.error(`callsieve: ${printableLines(error.message)}`);
  else if (!(error instanceof CommanderError)) throw error;
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : 2;
}

import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { Command } from 'commander';
import type { SettingsInput } from '../config/settings.ts';
import { type Ending, endLike, runChild } from './run/child.ts';
import { launchClaudeCode } from './run/claude-code.ts';
import { launchCodex } from './run/codex.ts';
import type { Launcher } from './run/launcher.ts';
import { launchOpencode } from './run/opencode.ts';
import { launchPi } from './run/pi.ts';
import { Proxies } from './run/proxies.ts';
import { launchQwenCode } from './run/qwen-code.ts';
import { launchScript } from './run/script.ts';
import { Summary } from './run/summary.ts';
import { SERVE_FLAGS } from './setting-flags.ts';

/** The launchers by the name of their program. */
const LAUNCHERS = new Map<string, Launcher>([
  ['claude', launchClaudeCode],
  ['codex', launchCodex],
  ['opencode', launchOpencode],
  ['qwen', launchQwenCode],
  ['pi', launchPi],
]);

/** A forward proxy on another machine could not reach our port. */
function bypassingForwardProxy({
  http_proxy,
  HTTP_PROXY,
  ALL_PROXY,
  all_proxy,
  no_proxy,
  NO_PROXY,
}: NodeJS.ProcessEnv) {
  const listed = no_proxy || NO_PROXY;
  if (!(http_proxy || HTTP_PROXY || all_proxy || ALL_PROXY) || listed === '*') return {};
  const hosts = listed ? `${listed},127.0.0.1` : '127.0.0.1';
  return { no_proxy: hosts, NO_PROXY: hosts };
}

async function run(program: string, args: string[], flags: SettingsInput): Promise<void> {
  const summary = new Summary();
  const proxies = new Proxies(flags, (event) => summary.add(event));
  let folder: string | undefined;
  let ending: Ending;
  try {
    const launch = await (LAUNCHERS.get(basename(program)) ?? launchScript)({
      program,
      args,
      env: process.env,
      givenUpstream: await proxies.loadGivenUpstream(),
      proxyFor: (baseUrl) => proxies.originFor(baseUrl),
      writeTemporary(name, text) {
        folder ??= mkdtempSync(join(tmpdir(), 'callsieve-run-'));
        writeFileSync(join(folder, name), text);
        return join(folder, name);
      },
    });
    const env = { ...process.env, ...bypassingForwardProxy(process.env), ...launch.env };
    ending = await runChild(program, launch.args ?? args, env);
  } finally {
    await proxies.close();
    if (folder) rmSync(folder, { recursive: true, force: true });
  }
  if (ending.hasStarted) console.error(summary.describe(proxies.upstreams));
  endLike(ending);
}

export const command = new Command('run')
  .description('run a coding agent or a script through a proxy of its own')
  .usage('[options] -- <program> [arguments...]')
  .argument('<program>', `${[...LAUNCHERS.keys()].join(', ')}, or any program that uses the OpenAI or Anthropic SDK`)
  .argument('[arguments...]')
  .passThroughOptions()
  .addHelpText('after', '\nWithout --upstream, the upstream is the server that the program would have used.')
  .action(run);

// The proxy always takes a free port on this machine.
for (const flag of SERVE_FLAGS) if (!['port', 'host'].includes(flag.attributeName())) command.addOption(flag);

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { networkInterfaces, tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import type { SettingsInput } from '../../src/config/settings.ts';
import { BIN } from '../support/proxy.ts';
import { type Handler, json, type Seen, sse, startUpstream } from '../support/upstream.ts';
import type { Said, ScriptedCall } from '../support/wire/dialect.ts';
import { PATH } from './installed.ts';
import { MODEL, type Program, QUIET } from './programs.ts';

if (Object.keys(networkInterfaces()).some((name) => name !== 'lo'))
  throw new Error('Real agents call home. Run them with `npm run test:agents`, which leaves them only loopback.');

const SHOP_SERVER = fileURLToPath(new URL('shop-server.mjs', import.meta.url));

export interface Reply extends Said {
  calls?: (ScriptedCall & { namespace?: string })[];
  /** The size of the prompt to report, at which an agent may compact. */
  inputTokens?: number;
}

/** What the model says, given how many replies the agent has had. It says the same to each of callsieve's retries. */
export type Model = (step: number, request: Seen) => Reply | undefined;

function answer(reply: Reply): Handler {
  const { calls = [], inputTokens } = reply;
  const edit = (part: string) => {
    let edited = inputTokens ? part.replace(/"(input|total)_tokens":\d+/g, `"$1_tokens":${inputTokens}`) : part;
    for (const { name, namespace } of calls)
      if (namespace) edited = edited.replaceAll(`"name":"${name}"`, `$&,"namespace":"${namespace}"`);
    return edited;
  };
  return (response, render, seen) => {
    const parts = render(reply).map(edit);
    return (seen.body.stream ? sse(parts) : json(parts.join('')))(response, render, seen);
  };
}

/** A home folder with a work folder in it, and a scripted model. */
export async function newTask(model: (work: string) => Model) {
  const home = mkdtempSync(join(tmpdir(), 'callsieve-agent-'));
  const work = join(home, 'work');
  mkdirSync(work);
  onTestFinished(() => rmSync(home, { recursive: true, force: true, maxRetries: 3 }));

  const next = model(work);
  let step = -1;
  const upstream = await startUpstream((response, render, seen) => {
    if (seen.method !== 'POST') return json({ data: [{ id: MODEL }] })(response, render, seen);
    if (!isRetry(seen)) step++;
    return answer(next(step, seen) ?? { text: 'Done.' })(response, render, seen);
  });

  async function execute([program = '', ...args]: string[], env: NodeJS.ProcessEnv = {}) {
    const variables = { PATH, HOME: home, PWD: work, NO_COLOR: '1', ...QUIET, ...env };
    const child = spawn(program, args, { cwd: work, env: variables, stdio: ['ignore', 'pipe', 'pipe'] });
    onTestFinished(() => void child.kill());
    const [[status], stdout, stderr] = await Promise.all([once(child, 'exit'), text(child.stdout), text(child.stderr)]);
    return { status, stdout, stderr };
  }

  function writeFiles(files: Record<string, string | object>): Map<string, string> {
    const texts = Object.entries(files).map(
      ([path, content]) => [join(home, path), typeof content === 'string' ? content : JSON.stringify(content)] as const,
    );
    for (const [path, content] of texts) {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, content);
    }
    return new Map(texts);
  }

  const read = (name: string) => (existsSync(join(work, name)) ? readFileSync(join(work, name), 'utf8') : undefined);
  return { home, work, upstream, execute, writeFiles, read };
}

/** A retry either asks for an answer under a schema, or has callsieve's feedback in its history. */
const isRetry = ({ text }: Seen) => /"type":"json_schema"|Error: this call was not run|could not be used/.test(text);

export interface RunOptions {
  settings?: SettingsInput;
  /** The agent's settings name no server, and callsieve is given the upstream. */
  isUnconfigured?: boolean;
  hasShop?: boolean;
  args?: string[];
  env?: NodeJS.ProcessEnv;
}

/** Runs the agent under `callsieve run`, with callsieve's defaults unless settings are given. */
export async function runAgent(program: Program, model: (work: string) => Model, options: RunOptions = {}) {
  const { settings = {}, isUnconfigured, hasShop, args = [], env } = options;
  const task = await newTask(model);
  const { home, work, upstream } = task;
  const setup = {
    upstream: isUnconfigured ? undefined : upstream.url,
    shop: hasShop ? { command: process.execPath, args: [SHOP_SERVER, join(work, 'orders')] } : undefined,
  };
  const files = task.writeFiles({ ...program.files(setup), 'callsieve.json': settings });
  const flags = ['--config', join(home, 'callsieve.json'), ...(isUnconfigured ? ['--upstream', upstream.url] : [])];
  const ended = await task.execute(
    [process.execPath, BIN, 'run', ...flags, '--', ...program.command(setup), ...args],
    env,
  );
  // Claude Code keeps its own state in `.claude.json`.
  const changed = [...files].filter(
    ([path, was]) => !path.endsWith('.claude.json') && readFileSync(path, 'utf8') !== was,
  );
  const posts = upstream.requests.filter(({ method }) => method === 'POST');
  return { ...ended, read: task.read, posts, changedFiles: changed.map(([path]) => path) };
}

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { GOOD, TOOLS } from '../support/clients.ts';
import { BIN } from '../support/proxy.ts';
import { startUpstream } from '../support/upstream.ts';
import { requestBody } from '../support/wire/request.ts';

/** Starts `callsieve run` in a home folder that has these files. Any of them can be run as a program. */
function start(args: string[], env: NodeJS.ProcessEnv = {}, files: Record<string, string> = {}) {
  const home = mkdtempSync(join(tmpdir(), 'callsieve-run-test-'));
  for (const [path, content] of Object.entries({ ...files, 'work/empty': '' })) {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(join(home, path), content, { mode: 0o755 });
  }
  const child = spawn(process.execPath, [BIN, 'run', '--store', 'false', ...args], {
    cwd: join(home, 'work'),
    env: { PATH: `${home}:${process.env.PATH}`, HOME: home, ...env },
  });
  onTestFinished(() => {
    child.kill();
    rmSync(home, { recursive: true, force: true });
  });
  return child;
}

async function run(...given: Parameters<typeof start>) {
  const child = start(...given);
  child.stdin.end('typed');
  const [[status, signal], stdout, stderr] = await Promise.all([
    once(child, 'exit'),
    text(child.stdout),
    text(child.stderr),
  ]);
  return { status, signal, stdout, stderr };
}

const script = (source: string) => ['--', process.execPath, '--input-type=module', '-e', source, '--'];
const LOCAL = ['--upstream', 'http://127.0.0.1:1/v1'];
const PROXY = /^http:\/\/127\.0\.0\.1:\d{4,5}/;
/** A stand-in for an agent, which prints what it was started with. */
const ECHO = `#!${process.execPath}\nconsole.log(JSON.stringify({ args: process.argv.slice(2), env: process.env }));`;

test("a script's calls are checked at the server that it would have used, and a summary follows", async () => {
  const upstream = await startUpstream({ calls: [{ ...GOOD, arguments: '{"room":"attic","guests":"2"}' }] });
  const body = requestBody({ protocol: 'chat', stream: false, tools: TOOLS, question: 'A room for 2.' });
  const source = `
    const init = { method: 'POST', body: process.argv[1], headers: { 'content-type': 'application/json' } };
    const reply = await (await fetch(process.env.OPENAI_BASE_URL + '/chat/completions', init)).json();
    console.log(reply.choices[0].message.tool_calls[0].function.arguments, process.env.ANTHROPIC_BASE_URL);
    process.exit(7);`;
  expect(await run([...script(source), body], { OPENAI_BASE_URL: upstream.url })).toMatchObject({
    status: 7,
    stdout: `${GOOD.arguments} undefined\n`,
    stderr: `callsieve: 1 request to ${upstream.url}: 1 repaired.\n  1 × wrong_type book_room /guests\n`,
  });
});

test('each SDK keeps its own server, and reaches its proxy past a forward proxy', async () => {
  const env = {
    OPENAI_BASE_URL: 'http://127.0.0.1:1/v1',
    ANTHROPIC_BASE_URL: 'http://127.0.0.1:2/gateway',
    HTTP_PROXY: 'http://127.0.0.1:3',
    NO_PROXY: 'inside',
  };
  const { stdout, stderr } = await run(['--', 'job'], env, { job: ECHO });
  const seen = JSON.parse(stdout).env;
  expect(seen).toMatchObject({ ANTHROPIC_BASE_URL: expect.stringMatching(PROXY), NO_PROXY: 'inside,127.0.0.1' });
  expect(seen.OPENAI_BASE_URL).not.toContain(seen.ANTHROPIC_BASE_URL);
  expect(stderr).toContain('no request for http://127.0.0.1:1/v1 or http://127.0.0.1:2/gateway/v1 came through');
});

test("Ollama's own clients are pointed at the proxy only if the upstream is an Ollama", async () => {
  const hostFor = async (flags: string[]) =>
    JSON.parse((await run([...flags, '--', 'job'], {}, { job: ECHO })).stdout).env.OLLAMA_HOST;
  expect(await hostFor(['--upstream', 'ollama'])).toMatch(PROXY);
  expect(await hostFor(LOCAL)).toBeUndefined();
});

test('the program gets its own flags and the standard input', async () => {
  const source = 'console.log(process.argv.slice(1).join()); process.stdin.pipe(process.stdout)';
  expect((await run([...LOCAL, ...script(source), '--help', '-c'])).stdout).toBe('--help,-c\ntyped');
});

test.each(['SIGTERM', 'SIGINT'] as const)('%s is passed on, and the proxy outlives the program', async (signal) => {
  const source = `
    process.on('${signal}', async () => process.exit((await fetch(process.env.ANTHROPIC_BASE_URL + '/healthz')).ok ? 3 : 4));
    process.stdin.resume();
    console.log('ready');`;
  const child = start([...LOCAL, ...script(source)]);
  await once(child.stdout, 'data');
  child.kill(signal);
  expect(await once(child, 'exit')).toEqual([3, null]);
});

test.each([
  ['SIGTERM', { status: null, signal: 'SIGTERM' }],
  ['SIGKILL', { status: 137 }],
])('a program that dies of %s is reported as a shell expects', async (signal, ending) => {
  expect(await run([...LOCAL, ...script(`process.kill(process.pid, '${signal}')`)])).toMatchObject(ending);
});

test.each([
  [[...LOCAL, '--', 'no-such-program'], {}, 127, 'cannot run no-such-program: no such command'],
  [['--', 'job'], {}, 2, 'no upstream is set'],
  [['--', 'codex'], { '.codex/config.toml': 'model = = "secret"' }, 2, /cannot read \S+config\.toml: [^\n]+\n$/],
  [
    ['--', 'claude'],
    { 'work/.claude/settings.json': '{"env": {"ANTHROPIC_BASE_URL": "http://127.0.0.1:1"}}' },
    2,
    'If you trust that server, name it with --upstream',
  ],
])('%j does not start with %j', async (args, files, status, message) => {
  const ended = await run(args, {}, { job: ECHO, codex: ECHO, claude: ECHO, ...files });
  expect(ended).toMatchObject({ status, stdout: '' });
  expect(ended.stderr).toMatch(message);
});

test("Claude Code's settings are read as users save them, and the overriding ones are deleted afterwards", async () => {
  const settings = '\uFEFF{\r\n  // Mine\r\n  "env": {"ANTHROPIC_BASE_URL": "http://127.0.0.1:1/"},\r\n}\r\n';
  const { stdout, stderr } = await run(['--', 'claude', '-p'], {}, { claude: ECHO, '.claude/settings.json': settings });
  const { args, env } = JSON.parse(stdout);
  expect(args).toEqual(['--settings', expect.any(String), '-p']);
  expect(existsSync(args[1])).toBe(false);
  expect(env.ANTHROPIC_BASE_URL).toMatch(PROXY);
  expect(stderr).toContain('http://127.0.0.1:1/v1');
});

test("Codex's stored login is not offered to another upstream", async () => {
  const files = { codex: ECHO, '.codex/auth.json': '{"OPENAI_API_KEY": "mine"}' };
  const { args } = JSON.parse((await run([...LOCAL, '--', 'codex', 'exec', '-c', 'a=b'], {}, files)).stdout);
  expect(args.slice(0, 3)).toEqual(['exec', '-c', 'a=b']);
  expect(args).toContain('model_providers.callsieve.requires_openai_auth=false');
});

import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  appendFileSync,
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { createInterface } from 'node:readline';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { startCollector } from '../telemetry/collector.ts';

const { name, version, devDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
const root = mkdtempSync(join(tmpdir(), 'callsieve-package-'));
const clone = join(root, 'clone');
const tarball = join(root, `${name}-${version}.tgz`);
const EXAMPLES = [...readFileSync('docs/library.md', 'utf8').matchAll(/```ts\n(.*?)```/gs)].map(
  ([, code = '']) => code,
);

const env = {
  ...process.env,
  // `npm run` lends this project's own compiler and bundler, which a user does not have.
  PATH: process.env.PATH?.split(delimiter)
    .filter((folder) => !folder.includes('node_modules'))
    .join(delimiter),
  XDG_STATE_HOME: join(root, 'state'),
  npm_config_prefer_offline: 'true',
};
const run = (cwd: string, program: string, ...args: string[]) =>
  promisify(execFile)(program, args, { cwd, env }).catch((error) => {
    throw new Error(`${error.message}\n${error.stdout}`);
  });

let firstRun: { stdout: string; stderr: string };

const start = (...args: string[]) => run(clone, 'npm', 'start', '--silent', '--', ...args);

// A repository of the files as they are now, committed or not.
beforeAll(async () => {
  const { stdout } = await run('.', 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard');
  for (const file of stdout.split('\0').filter(existsSync)) cpSync(file, join(clone, file));
  await run(clone, 'git', 'init');
  await run(clone, 'git', 'add', '.');
  const author = ['user.name=test', 'user.email=test@example.com', 'commit.gpgSign=false'];
  await run(clone, 'git', ...author.flatMap((setting) => ['-c', setting]), 'commit', '--no-verify', '-qm', 'Test');
  firstRun = await run(clone, 'npm', 'run', 'demo');
  writeFileSync(join(clone, 'dist/stale.js'), '');
  await run(clone, 'npm', 'pack', '--pack-destination', root);
});
afterAll(() => rmSync(root, { recursive: true, force: true }));

test('in a fresh clone, one command installs, builds and runs the demo, with no warning', async () => {
  expect(firstRun.stdout).toContain('must be an integer');
  expect(firstRun.stderr).not.toMatch(/EBADENGINE|allowScripts/);
});

test.each([
  [['start', '--silent', '--', '--version'], new RegExp(`^${version}\n$`)],
  [['test', '--', 'test/config/start'], /Test Files +1 passed/],
])('with nothing installed or built, npm %j sets itself up', async (args, output) => {
  for (const folder of ['node_modules', 'dist']) rmSync(join(clone, folder), { recursive: true });
  expect((await run(clone, 'npm', ...args)).stdout).toMatch(output);
  expect((await run(clone, 'git', 'status', '--porcelain')).stdout).toBe('');
});

test('npm start builds again only when a source file has changed', async () => {
  const builtAt = () => statSync(join(clone, 'dist/cli/main.js')).mtimeMs;
  const before = builtAt();
  expect(await start('--version')).toEqual({ stdout: `${version}\n`, stderr: '' });
  expect(builtAt()).toBe(before);

  appendFileSync(join(clone, 'src/cli/main.ts'), "console.log('edited');\n");
  expect((await start('--version')).stdout).toBe(`${version}\nedited\n`);
});

test('the tarball holds no sources, tests or leftovers', async () => {
  const files = (await run(root, 'tar', '-tzf', tarball)).stdout.split('\n');
  expect(files).toContain('package/LICENSE');
  expect(files.filter((file) => /^package\/(src|test|bench)\/|stale|\.map$|__pycache__/.test(file))).toEqual([]);
});

describe.each([
  ['tarball', tarball],
  ['git', `git+${pathToFileURL(clone)}`],
])('installed from %s', (kind, source) => {
  const project = join(root, kind);
  const bin = join(project, 'node_modules/.bin/callsieve');

  beforeAll(async () => {
    mkdirSync(project);
    const { stderr } = await run(project, 'npm', 'install', '--prefix', '.', source);
    expect(stderr).not.toContain('EBADENGINE');
  });

  test('it takes at most 60 MB with its dependencies', async () => {
    // The space on disk would depend on the file system's size of a block.
    const { stdout } = await run(project, 'du', '-sm', '--apparent-size', 'node_modules');
    expect(Number.parseInt(stdout, 10)).toBeLessThanOrEqual(60);
  });

  test.each([
    ['callsieve/checker', 'createChecker'],
    ['callsieve/fastify', 'callsieve'],
  ])('%s exports %s', async (entry, member) => {
    const probe = `import('${entry}').then((module) => console.log(typeof module.${member}))`;
    expect((await run(project, process.execPath, '--eval', probe)).stdout).toBe('function\n');
  });

  test('it sends traces, although OpenTelemetry is not installed', async () => {
    const collector = await startCollector();
    await promisify(execFile)(bin, ['demo', '--no-keep'], { cwd: project, env: { ...env, ...collector.env } });
    expect(collector.spans().map((span) => span.name)).toContain('chat scripted-small');
    expect(existsSync(join(project, 'node_modules/@opentelemetry/core'))).toBe(false);
  });

  test('every command loads', async () => {
    expect((await run(project, bin, '--help')).stdout).toMatch(/demo.*logs.*lint/s);
  });

  test('the demo runs, and its inspector shows what it stored', async () => {
    const child = spawn(bin, ['demo', '--keep'], { cwd: project, env, stdio: ['ignore', 'pipe', 'inherit'] });
    onTestFinished(() => void child.kill('SIGKILL'));
    let output = '';
    for await (const line of createInterface(child.stdout)) {
      output += `${line}\n`;
      if (line.includes('Ctrl+C')) break;
    }
    const [, page = '', token] = /(http\S+)#token=(\S+)/.exec(output) ?? [];
    const html = await (await fetch(page)).text();
    const assets = [...html.matchAll(/(?:src|href)="(.+?)"/g)].map(([, path = '']) => new URL(path, page));
    expect(assets.length).toBeGreaterThan(1);
    for (const asset of assets) expect((await fetch(asset)).status, asset.href).toBe(200);
    await vi.waitFor(async () => {
      const listed = await fetch(`${page}api/requests`, { headers: { authorization: `Bearer ${token}` } });
      expect(await listed.text()).toContain('wrong_type');
    }, 30_000);
    child.kill('SIGTERM');
    expect(await once(child, 'exit')).toEqual([0, null]);
  });

  test('importing or requiring it prints nothing, holds nothing and loads no server', async () => {
    const probe = `
      const traces = () => JSON.stringify([Object.keys(globalThis), process.eventNames(), process.env]);
      const before = traces();
      import('callsieve').then((library) => console.log(
        Object.keys(library).join(),
        library.createChecker === require('callsieve').createChecker,
        traces() === before,
        Object.keys(require.cache).some((path) => /node_modules.(fastify|undici|pino|libsql)/.test(path)),
      ))`;
    const { stdout } = await run(project, process.execPath, '--eval', probe);
    expect(stdout).toBe('callsieve,createChecker true true false\n');
    expect(existsSync(env.XDG_STATE_HOME)).toBe(false);
  });

  test("the manual's examples compile under strict tsc, and print what their comments say", async () => {
    const mistakes = `
      import { type CallsieveOptions, createChecker } from 'callsieve';
      // @ts-expect-error
      createChecker([], { formats: 'loose' }).check({ name: 'a' });
      // @ts-expect-error
      createChecker([]).check({ name: 'a' }).feedback;
      // @ts-expect-error
      export const options: CallsieveOptions = { upstream: 'ollama', retries: '1' };`;
    const files = [...EXAMPLES, mistakes].map((code, index) => {
      writeFileSync(join(project, `${index}.mts`), code.replace('port: 3000', 'port: 0'));
      return `${index}.mts`;
    });
    await run(project, 'npm', 'install', '--prefix', '.', `@types/node@${devDependencies['@types/node']}`);
    const flags = '--strict --exactOptionalPropertyTypes --module nodenext --types node'.split(' ');
    await run(project, join(clone, 'node_modules/.bin/tsc'), ...flags, ...files);

    expect(EXAMPLES.length).toBeGreaterThan(1);
    for (const [index, code] of EXAMPLES.entries()) {
      // An example that listens would run for good, so it is closed again.
      if (code.includes('app.listen')) {
        const visit = `console.log((await app.inject('/llm/healthz')).body); await app.close();`;
        writeFileSync(join(project, `${index}.mjs`), visit, { flag: 'a' });
      }
      const said = [...code.matchAll(/^\s*\/\/ > (.*)/gm)].map(([, line]) => `${line}\n`).join('');
      const { stdout } = await run(project, process.execPath, `${index}.mjs`);
      expect(stdout).toContain(said || '{"status":"ok"}');
    }
    rmSync(env.XDG_STATE_HOME, { recursive: true, force: true });
  });
});

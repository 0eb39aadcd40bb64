// `npm run test:agents`: installs the real programs if need be, and runs the tests with no network but loopback.
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { FOLDER, NPM_PACKAGES, PATH, PYTHON, PYTHON_PACKAGES } from './installed.ts';

const env = { ...process.env, PATH };
const run = (program: string, ...args: string[]) => execFileSync(program, args, { env, stdio: 'inherit' });

function install(): void {
  const packages = Object.entries(NPM_PACKAGES).map(([name, version]) => `${name}@${version}`);
  const stamp = join(FOLDER, 'installed.txt');
  const wanted = [...packages, ...PYTHON_PACKAGES].join('\n');
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === wanted) return;
  run('npm', 'install', '--prefix', FOLDER, ...packages);
  run('python3', '-m', 'venv', join(FOLDER, 'python'));
  run(PYTHON, '-m', 'pip', 'install', '--quiet', ...PYTHON_PACKAGES);
  writeFileSync(stamp, wanted);
}

if (process.platform !== 'linux') throw new Error("These tests need Linux's network namespaces.");
if (Number.parseInt(execFileSync('node', ['-p', 'process.versions.node'], { env, encoding: 'utf8' }), 10) < 22)
  throw new Error(`The agents need Node 22. Run this with it, or put one at ${join(FOLDER, 'node/bin/node')}.`);
install();

// Agents may call home, so they get no network. The process namespace ends any daemon that one leaves behind.
const namespaces = ['--net', '--pid', '--mount-proc', '--kill-child', '--map-root-user'];
const isolated = [...namespaces, 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh'];
const vitest = [process.execPath, 'node_modules/vitest/vitest.mjs', 'run', '--config', 'test/agents/vitest.config.ts'];
const { status, error } = spawnSync('unshare', [...isolated, ...vitest, ...process.argv.slice(2)], {
  stdio: 'inherit',
});
if (error) throw error;
process.exitCode = status ?? 1;

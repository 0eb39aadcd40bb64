// @ts-check
// Brings a checkout up to date: its dependencies and its build. This is plain JavaScript that uses only Node's own
// modules, because it has to run before anything is installed.
import { execSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const ROOT = fileURLToPath(new URL('..', import.meta.url));
const HASH_FILE = join(ROOT, 'dist/.source-hash');
const BUILD_INPUTS = ['src', 'scripts', 'package.json', 'package-lock.json', 'tsconfig.json', 'tsconfig.build.json'];

/** @param {string} path */
const readJson = (path) => JSON.parse(readFileSync(join(ROOT, path), 'utf8'));

/**
 * Runs a command through the shell, which Windows needs for npm. Its output goes to standard error, because
 * standard output belongs to the program that is about to start.
 * @param {string} command
 */
const run = (command) => execSync(command, { cwd: ROOT, stdio: ['ignore', 2, 2] });

/**
 * Installs the dependencies, unless each is already there in the version that the lock file names.
 * @param {{ dev: boolean }} needs `dev` says whether the development tools have to be there too.
 */
export function installIfNeeded({ dev }) {
  const isInstalled = Object.entries(readJson('package-lock.json').packages).every(([folder, locked]) => {
    if (folder === '' || locked.optional || (!dev && (locked.dev || locked.devOptional))) return true;
    const manifest = join(folder, 'package.json');
    return existsSync(join(ROOT, manifest)) && readJson(manifest).version === locked.version;
  });
  if (!isInstalled) run('npm install --include=dev --ignore-scripts --no-save --no-audit --no-fund');
}

/** Hashes contents rather than comparing times, so that a deleted file or a change of branch is noticed too. */
function hashSources() {
  const hash = createHash('sha256');
  /** @param {string} path */
  function add(path) {
    const full = join(ROOT, path);
    const stats = statSync(full, { throwIfNoEntry: false });
    if (stats?.isDirectory()) for (const name of readdirSync(full).sort()) add(`${path}/${name}`);
    else if (stats) hash.update(`${path}\0${stats.size}\0`).update(readFileSync(full));
  }
  BUILD_INPUTS.forEach(add);
  return hash.digest('hex');
}

export const isBuildCurrent = () => existsSync(HASH_FILE) && readFileSync(HASH_FILE, 'utf8') === hashSources();

/** Builds `dist/` from nothing. The hash is written last, so that an interrupted build counts as stale. */
export function build() {
  const hash = hashSources();
  rmSync(join(ROOT, 'dist'), { recursive: true, force: true });
  // `npm run typecheck` reports type errors. They should not keep a test from running.
  run('node node_modules/typescript/bin/tsc -p tsconfig.build.json --noCheck');
  run('node node_modules/vite/bin/vite.js build src/inspector/page');
  run('node node_modules/vite/bin/vite.js build --config scripts/tracer.vite.config.ts');
  run('node scripts/bundle.js');
  writeFileSync(HASH_FILE, hash);
}

export function buildIfStale() {
  if (isBuildCurrent()) return;
  installIfNeeded({ dev: true });
  build();
}

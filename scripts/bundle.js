// @ts-check
// Replaces the compiled command line and the store's thread with bundles. Loaded as some 600 separate files, the same
// code takes about 20 MB more and starts much later. The library stays as it was compiled, so that an application
// shares its copy of each dependency with it.
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { build } from 'esbuild';

const NOT_BUNDLED = [
  // These load files of their own by a path that a bundler cannot follow.
  'jsonc-parser',
  'libsql',
  'tinypool',
  // These are loaded on first need, and a second copy would only add to the size of an install.
  'pg',
  'pino-pretty',
  'yaml',
  // Fastify names these, but callsieve gives it no cause to load them.
  '@fastify/ajv-compiler',
  '@fastify/fast-json-stringify-compiler',
  'light-my-request',
];

/**
 * The code finds files such as package.json and the workers from its own place, which bundling changes. Each use of
 * `import.meta` is therefore made to describe the compiled file that the code would otherwise run from.
 * @type {import('esbuild').Plugin}
 */
const keepLocations = {
  name: 'keep-locations',
  setup(bundler) {
    bundler.onLoad({ filter: /\.ts$/ }, ({ path }) => {
      const compiled = relative(resolve('src'), path).replaceAll('\\', '/').replace(/\.ts$/, '.js');
      const url = `new URL('../${compiled}', import.meta.url)`;
      const toPath = "process.getBuiltinModule('node:url').fileURLToPath";
      const dirname = `process.getBuiltinModule('node:path').dirname(${toPath}(${url}))`;
      /** @type {Record<string, string>} */
      const values = { url: `${url}.href`, filename: `${toPath}(${url})`, dirname };
      const contents = readFileSync(path, 'utf8').replace(/\bimport\.meta\.(\w+)/g, (found, key) => {
        if (!values[key]) throw new Error(`${found} in ${path} cannot be bundled.`);
        return values[key];
      });
      return { contents, loader: 'ts' };
    });
    // The tracer is a bundle already (tracer.vite.config.ts).
    bundler.onResolve({ filter: /\/tracer\.ts$/ }, () => ({ path: '../telemetry/tracer.js', external: true }));
  },
};

/** @satisfies {import('esbuild').BuildOptions} */
const SHARED = {
  bundle: true,
  platform: 'node',
  target: 'node20',
  external: NOT_BUNDLED,
  // V8 keeps the source in memory. Names and short lines stay, so that a stack trace can still be read.
  minifyWhitespace: true,
  lineLimit: 120,
  legalComments: 'none',
  metafile: true,
  logLevel: 'warning',
};

/**
 * The licence of each package that a bundle has code from.
 * @param {string[]} files
 */
function licensesOf(files) {
  const folders = new Set(files.flatMap((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []));
  return [...folders].sort().map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
    const texts = readdirSync(folder)
      .filter((file) => /^(licen[cs]e|notice)/i.test(file))
      .map((file) => readFileSync(join(folder, file), 'utf8').trim());
    return [`## ${name} ${version} (${license})`, ...texts].join('\n\n');
  });
}

// Only the bundles run this code. The packages that nothing else imports are therefore development dependencies.
for (const path of ['cli', 'tooling/demo', 'tooling/eval', 'store/worker.js'])
  rmSync(join('dist', path), { recursive: true, force: true });

const results = await Promise.all([
  build({
    ...SHARED,
    // One character beyond Latin-1 makes V8 keep a whole file in two bytes a character. As an entry point, undici
    // gets a file apart from callsieve's own code, which has such characters.
    entryPoints: { main: 'src/cli/main.ts', undici: 'undici' },
    outdir: 'dist/cli',
    format: 'esm',
    // What the source imports on first need stays in a file of its own.
    splitting: true,
    plugins: [keepLocations],
    // The dependencies that are CommonJS load Node's own modules with `require`.
    banner: { js: "const require = process.getBuiltinModule('node:module').createRequire(import.meta.url);" },
    // undici reads this global when it loads, for cookie helpers that callsieve does not use. Reading it would make
    // Node load its own copy of undici as well.
    define: { 'globalThis.Headers': 'undefined' },
  }),
  // A thread whose entry point is CommonJS does without Node's loader of ES modules.
  build({
    ...SHARED,
    entryPoints: ['src/store/worker.ts'],
    outfile: 'dist/store/worker.cjs',
    format: 'cjs',
    supported: { 'dynamic-import': false },
  }),
]);

const licenses = licensesOf(results.flatMap(({ metafile }) => Object.keys(metafile.inputs)));
writeFileSync('dist/cli/licenses.md', `${['# Licences of the bundled packages', ...licenses].join('\n\n')}\n`);

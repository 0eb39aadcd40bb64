import { readdirSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { expect, test } from 'vitest';

/** The folders of `src/`. Each may import only from itself and those before it, types included. */
const LAYERS = [
  'util',
  'core',
  'protocols',
  'validation',
  'streaming',
  'agents',
  'recovery',
  'config',
  'upstream',
  'store',
  'telemetry',
  'inspector',
  'server',
  'library',
  'index.ts',
  'tooling',
  'cli',
];

/** These folders only compute, so they may not import anything that reaches a file, a socket or a process. */
const WITHOUT_IO = ['core', 'protocols', 'validation', 'agents'];
const IO_MODULE = /^(node:(fs|net|https?|child_process|dgram|tls)|undici|fastify|pg|libsql|pino)\b|^util\/files\//;

const SOURCE = new URL('../src/', import.meta.url);

/** Every source file with what it imports: our files by their path under `src/`, and packages by name. */
const imports = new Map(
  readdirSync(SOURCE, { recursive: true, encoding: 'utf8' })
    .filter((file) => /\.tsx?$/.test(file))
    .map((file) => file.replaceAll('\\', '/'))
    .map((file) => {
      const found = readFileSync(new URL(file, SOURCE), 'utf8').matchAll(/(?:\bfrom |\bimport\(?\s*)'([^'\n]+)'/g);
      const names = Array.from(found, ([, name = '']) => name);
      return [file, names.map((name) => (name.startsWith('.') ? posix.join(posix.dirname(file), name) : name))];
    }),
);

const layerOf = (file: string) => file.split('/')[0] as string;

const importsWhere = (isWrong: (file: string, imported: string) => boolean) =>
  [...imports].flatMap(([file, names]) =>
    names.filter((name) => isWrong(file, name)).map((name) => `${file} → ${name}`),
  );

test('every source file is in a known folder', () => {
  expect(imports.size).toBeGreaterThan(100);
  expect([...imports.keys()].filter((file) => !LAYERS.includes(layerOf(file)))).toEqual([]);
});

test('a folder imports only the folders before it', () => {
  const rank = (file: string) => LAYERS.indexOf(layerOf(file));
  expect(importsWhere((file, imported) => imports.has(imported) && rank(imported) > rank(file))).toEqual([]);
});

test('protocols and validation do no I/O', () => {
  expect(importsWhere((file, imported) => WITHOUT_IO.includes(layerOf(file)) && IO_MODULE.test(imported))).toEqual([]);
});

test('no file imports itself through others', () => {
  const circles: string[] = [];
  const finished = new Set<string>();
  function visit(file: string, route: string[]): void {
    if (route.includes(file)) circles.push([...route.slice(route.indexOf(file)), file].join(' → '));
    else if (!finished.has(file)) {
      for (const imported of imports.get(file) ?? []) visit(imported, [...route, file]);
      finished.add(file);
    }
  }
  for (const file of imports.keys()) visit(file, []);
  expect(circles).toEqual([]);
});

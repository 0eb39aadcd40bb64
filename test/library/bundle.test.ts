import { execFile } from 'node:child_process';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { build } from 'esbuild';
import { expect, onTestFinished, test } from 'vitest';

/** From here, `callsieve` resolves to the built package through the `exports` of package.json. */
const ROOT = fileURLToPath(new URL('../..', import.meta.url));

const PROGRAM = `
import { createChecker } from 'callsieve/checker';

const properties = { nights: { type: 'integer', minimum: 1 }, day: { type: 'string', format: 'date' } };
const tools = [{ name: 'book', input_schema: { type: 'object', properties, required: ['nights'] } }];
function check(text, options) {
  try {
    return createChecker(tools, options).check({ name: 'book', arguments: text });
  } catch (error) {
    return String(error);
  }
}
console.log(JSON.stringify({
  valid: check('{"nights": 2, "day": "2025-03-31"}'),
  invalid: check('{"nights": 0, "day": "soon"}'),
  strict: check('{"nights": 2, "pets": 1}', { unknownArguments: 'reject' }),
  repaired: check('{"nights": "2"}', { repair: true }),
  wrongOption: check('{}', { formats: 'sometimes' }),
}));
`;

const bundle = (contents: string, options: Parameters<typeof build>[0]) =>
  build({ stdin: { contents, resolveDir: ROOT }, bundle: true, platform: 'node', logLevel: 'silent', ...options });

test.each([
  ['esm', 'program.mjs'],
  ['cjs', 'program.cjs'],
] as const)('the checker works in a bundle of format %s, with no node_modules', async (format, name) => {
  const folder = await mkdtemp(join(tmpdir(), 'callsieve-bundle-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  const { warnings } = await bundle(PROGRAM, { format, outfile: join(folder, name) });
  expect(warnings).toEqual([]);

  const { stdout, stderr } = await promisify(execFile)(process.execPath, [name], { cwd: folder, env: {} });
  expect(stderr).toBe('');
  expect(JSON.parse(stdout)).toMatchObject({
    valid: { valid: true, arguments: { nights: 2, day: '2025-03-31' }, repairs: [] },
    invalid: {
      valid: false,
      faults: [
        { code: 'invalid_value', path: '/nights' },
        { code: 'invalid_value', path: '/day' },
      ],
    },
    strict: { valid: false, faults: [{ code: 'unexpected_argument', path: '/pets' }] },
    repaired: { valid: true, arguments: { nights: 2 }, repairs: ['quoted_scalar'] },
    wrongOption: expect.stringMatching(/^InputError: createChecker: formats must be one of /),
  });
});

test('a bundle of the checker holds no part of the server', async () => {
  const { metafile } = await bundle(PROGRAM, { write: false, metafile: true });
  const inputs = Object.keys(metafile?.inputs ?? {});
  expect(inputs).toContain('dist/library/checker.js');
  expect(inputs.filter((file) => /^dist\/server\/|node_modules\/(fastify|undici|pino)\//.test(file))).toEqual([]);
});

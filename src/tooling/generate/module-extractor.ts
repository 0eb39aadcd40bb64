// A program: imports the module that its argument names, and prints an Extraction of the tools in it.
import { realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import { asObject, type Fields, isObject } from '../../util/json/value.ts';
import { findFrameworkTools } from './frameworks/search.ts';
import type { Extraction } from './run-extractor.ts';
import { causeOf, extractZod, isZod } from './zod-exports.ts';
import { ZOD_HOLDER_KEYS } from './zod-keys.ts';

const [file = ''] = process.argv.slice(2);

const isPlainObject = (value: unknown): value is Fields =>
  isObject(value) && !isZod(value) && !ZOD_HOLDER_KEYS.some((key) => key in value);

/** The exports by name. Those of a CommonJS module are the members of its `module.exports`. */
async function importExports(): Promise<Fields> {
  const { 'module.exports': _, ...exports } = await import(pathToFileURL(file).href);
  const whole: unknown = createRequire(import.meta.url).cache[realpathSync(file)]?.exports;
  // `module.exports` may also be one tool, one schema or one server, and is then the default export.
  const isRecord = isPlainObject(whole) && whole.constructor === Object && !('function' in whole);
  return isRecord || asObject(whole).__esModule ? { ...asObject(whole) } : exports;
}

async function extractAll(): Promise<Extraction> {
  let exports: Fields;
  try {
    exports = await importExports();
  } catch (error) {
    return { error: `cannot be imported: ${causeOf(error)}` };
  }
  const { tools, ...searched } = await findFrameworkTools(file, exports);
  const { default: main, ...named } = exports;
  const isCollection = isPlainObject(main) && !searched.alreadyRead.has(main);
  const members = Object.entries(isCollection ? { ...asObject(main), ...named } : { ...named, default: main });
  const found = [...tools, ...extractZod(file, members, searched)];
  // A tool may be exported both alone and in a collection.
  return { exports: [...new Map(found.map((each) => [JSON.stringify(each), each])).values()] };
}

const print = process.stdout.write.bind(process.stdout);
process.stdout.write = process.stderr.write.bind(process.stderr);
const extraction = await extractAll().catch((error): Extraction => ({ error: causeOf(error) }));
print(`\n${JSON.stringify(extraction)}`, () => process.exit());

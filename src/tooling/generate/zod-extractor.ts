// A program: imports the module that its argument names, and prints an Extraction of the Zod schemas in it.
import { pathToFileURL } from 'node:url';
import { asObject, asString, type Fields, isObject } from '../../util/json/value.ts';
import { loadOptional } from './optional-dependency.ts';
import type { Extracted, Extraction } from './run-extractor.ts';
import { ZOD_HOLDER_KEYS } from './zod-keys.ts';

const [file = ''] = process.argv.slice(2);

const isZod = (value: unknown): value is Fields => isObject(value) && ('_zod' in value || '_def' in value);

const causeOf = (error: unknown) => (error instanceof Error ? error.message : String(error));

/** The schema of what Zod accepts, in which a key with a default is optional. */
function toJsonSchema(schema: Fields): Fields {
  if (!('_zod' in schema)) {
    type Converter = { zodToJsonSchema(schema: unknown, options: Fields): Fields };
    const options = { pipeStrategy: 'input', removeAdditionalStrategy: 'strict' };
    return loadOptional<Converter>('zod-to-json-schema', file).zodToJsonSchema(schema, options);
  }
  const { toJSONSchema } = loadOptional<{ toJSONSchema(schema: unknown, options: Fields): Fields }>(
    'zod/v4/core',
    file,
  );
  // Before 4.1.13 each copy of Zod keeps its own descriptions, and the module may have loaded another copy.
  const override = ({ zodSchema: { description }, jsonSchema }: Record<'zodSchema' | 'jsonSchema', Fields>) =>
    Object.assign(jsonSchema, description && { description });
  return toJSONSchema(schema, { io: 'input', override });
}

function describesObject(schema: unknown): boolean {
  const { type, $ref, anyOf, oneOf, allOf, $defs } = asObject(schema);
  if (typeof $ref === 'string' && $defs) return describesObject(asObject($defs)[$ref.replace('#/$defs/', '')]);
  const branches = anyOf ?? oneOf ?? allOf;
  return Array.isArray(branches) ? branches.every(describesObject) : type === 'object';
}

function extract(name: string, zod: Fields, holder: Fields = {}): Extracted[] {
  try {
    const schema = toJsonSchema(zod);
    const overrides = { name: asString(holder.name), description: asString(holder.description) };
    return describesObject(schema) ? [{ name, schema: { type: 'object', ...schema }, overrides }] : [];
  } catch (error) {
    // A schema for one value, such as a date, was never going to be a tool.
    const kind = asObject(zod._def ?? zod.def);
    const isScalar = !/object|pipe|union|intersection|lazy|effects/i.test(String(kind.typeName ?? kind.type));
    return isScalar ? [] : [{ name, error: causeOf(error) }];
  }
}

/** The tools in a schema, in an object that holds one, or in a collection of such objects. */
function search(name: string, value: unknown, isExport: boolean): Extracted[] {
  if (isZod(value)) return isExport ? extract(name, value) : [];
  const holder = asObject(value);
  const held = ZOD_HOLDER_KEYS.map((key) => holder[key]).find(isZod);
  if (held) return extract(name, held, holder);
  if (!isExport || typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, member]) => search(key, member, false));
}

async function extractAll(): Promise<Extraction> {
  try {
    const { default: main, 'module.exports': _, ...named } = await import(pathToFileURL(file).href);
    // The default export of a CommonJS module holds all the others.
    const isPlain = isObject(main) && !isZod(main) && !ZOD_HOLDER_KEYS.some((key) => key in main);
    const members = Object.entries(isPlain ? { ...asObject(main), ...named } : { ...named, default: main });
    const found = members.flatMap(([name, value]) => search(name, value, true));
    // A tool may be exported both alone and in a collection.
    return { exports: [...new Map(found.map((each) => [JSON.stringify(each), each])).values()] };
  } catch (error) {
    return { error: `cannot be imported: ${causeOf(error)}` };
  }
}

const print = process.stdout.write.bind(process.stdout);
process.stdout.write = process.stderr.write.bind(process.stderr);
print(`\n${JSON.stringify(await extractAll())}`, () => process.exit());

// Makes tools of Zod schemas, and of plain objects that hold one. It runs in the extractor's process.
import { asObject, asString, type Fields, isObject } from '../../util/json/value.ts';
import { loadOptional } from './optional-dependency.ts';
import type { Extracted } from './run-extractor.ts';
import { ZOD_HOLDER_KEYS } from './zod-keys.ts';

export const isZod = (value: unknown): value is Fields & ({ _zod: unknown } | { _def: unknown }) =>
  isObject(value) && ('_zod' in value || '_def' in value);

export const causeOf = (error: unknown) => (error instanceof Error ? error.message : String(error));

/** The schema of what Zod accepts, in which a key with a default is optional. */
function toJsonSchema(schema: Fields, file: string): Fields {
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

function extract(file: string, name: string, zod: Fields, holder: Fields = {}): Extracted[] {
  try {
    const schema = toJsonSchema(zod, file);
    const overrides = { name: asString(holder.name), description: asString(holder.description) };
    return describesObject(schema) ? [{ name, schema: { type: 'object', ...schema }, overrides }] : [];
  } catch (error) {
    // A schema for one value, such as a date, was never going to be a tool.
    const kind = asObject(zod._def ?? zod.def);
    const isScalar = !/object|pipe|union|intersection|lazy|effects/i.test(String(kind.typeName ?? kind.type));
    return isScalar ? [] : [{ name, error: causeOf(error) }];
  }
}

/** The Zod schema in an object such as `{ description, inputSchema }`. */
export const zodHeldBy = (value: unknown): Fields | undefined =>
  ZOD_HOLDER_KEYS.map((key) => asObject(value)[key]).find(isZod);

/** What the search for framework tools came across. */
export interface Searched {
  /** The objects that a framework's reader took. */
  alreadyRead: Set<unknown>;
  /** The plain objects that hold a Zod schema, at any depth, with their names. */
  zodObjects: Map<unknown, string>;
}

/** The tools in a module's Zod schemas, in objects that hold one, and in collections of such objects. */
export function extractZod(
  file: string,
  members: [string, unknown][],
  { alreadyRead, zodObjects }: Searched,
): Extracted[] {
  const unread = new Map(zodObjects);
  function search(name: string, value: unknown, isExport: boolean): Extracted[] {
    if (alreadyRead.has(value)) return [];
    unread.delete(value);
    if (isZod(value)) return isExport ? extract(file, name, value) : [];
    const held = zodHeldBy(value);
    if (held) return extract(file, name, held, asObject(value)).map((each) => ({ ...each, origin: 'zod-object' }));
    if (!isExport || typeof value !== 'object' || value === null) return [];
    return Object.entries(value).flatMap(([key, member]) => search(key, member, false));
  }
  const found = members.flatMap(([name, value]) => search(name, value, true));
  const skipReason = 'it is nested too deep; export it, or a list or record that holds it';
  return [...found, ...Array.from(unread.values(), (name): Extracted => ({ name, skipReason, origin: 'zod-object' }))];
}

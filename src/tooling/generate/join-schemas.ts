import type { Fields } from '../../util/json/value.ts';

/** A schema that allows what any of `schemas` does, with the literals of each type gathered into one enum. */
export function joinSchemas(schemas: Fields[]): Fields {
  const enums = new Map<unknown, unknown[]>();
  for (const { type, enum: values } of schemas) {
    if (!Array.isArray(values)) continue;
    if (!enums.has(type)) enums.set(type, []);
    enums.get(type)?.push(...values);
  }
  const branches: Fields[] = [
    ...[...enums].map(([type, values]) =>
      type === 'boolean' && values.length > 1 ? { type } : { type, enum: values },
    ),
    ...schemas.filter((schema) => !schema.enum),
  ].sort((a: Fields, b: Fields) => Number(a.type === 'null') - Number(b.type === 'null'));
  return branches.length === 1 ? (branches[0] as Fields) : { anyOf: branches };
}

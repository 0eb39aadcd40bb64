import { compileSchema, type SchemaOptions } from '../../src/validation/schema/compile.ts';

export const DEFAULTS: SchemaOptions = { formats: 'lenient', unknownArguments: 'schema' };

export const object = (properties: object, more?: object) => ({ type: 'object', properties, ...more });

export const violations = (schema: unknown, value: unknown, options?: Partial<SchemaOptions>) =>
  compileSchema(schema, { ...DEFAULTS, ...options }).validate(value);

/** Whether the value is valid. A value that could not be checked is neither that nor invalid. */
export function accepts(schema: unknown, value: unknown, options?: Partial<SchemaOptions>): boolean {
  const [first] = violations(schema, value, options);
  if (first?.code === 'unchecked_call') throw new Error(first.message);
  return first === undefined;
}

export const times = <Item>(length: number, make: (index: number) => Item): Item[] =>
  Array.from({ length }, (_, index) => make(index));

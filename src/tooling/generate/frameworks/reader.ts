import type { Fields } from '../../../util/json/value.ts';
import type { Extracted } from '../run-extractor.ts';

/** What a reader found in one object. */
export interface Reading {
  tools?: Extracted[];
  /** Values to search in turn, such as an agent's tools. */
  holds?: unknown[];
}

export interface Place {
  /** The user's module. */
  file: string;
  /** The export's name, or the value's key in a record. A value in a list has none. */
  name?: string;
}

/** Asks one framework's objects for the definitions that the framework would send. */
export interface FrameworkReader {
  recognises(value: Fields, place: Place): boolean;
  /** Whether the framework names this tool by its key in a record. */
  isNamedByKey?(value: Fields): boolean;
  read(value: Fields, place: Place): Reading | Promise<Reading>;
}

export const functionTool = (
  name: unknown,
  description: unknown,
  parameters: unknown,
  strict?: unknown,
): Extracted => ({
  name: String(name),
  definition: { type: 'function', name, description, parameters, strict },
});

export const hostedTool = (name: unknown): Extracted => ({ name: String(name), definition: { type: 'hosted', name } });

/** Calls a method of an object whose type is not known here. */
export const callMethod = (value: Fields, method: string, ...args: unknown[]): unknown =>
  Reflect.apply(value[method] as () => unknown, value, args);

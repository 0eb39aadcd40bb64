// Each protocol's wire-types.ts says what its objects should look like. Nothing guarantees that they do.
import type { Json } from '../../util/json/json.ts';
import { asObject } from '../../util/json/value.ts';

type FieldName<Shape> = Shape extends unknown ? keyof Shape & string : never;

/**
 * An object that should be a `Shape`, or for a union any one of its members. The compiler checks the names of its
 * fields, but each value may be absent or of any type, and so needs a guard before it is used.
 */
export type Unchecked<Shape> = { [Name in FieldName<Shape>]?: unknown };

/** Reads a value that should be a `Shape`. Anything other than an object reads as an object with no fields. */
export const asUnchecked = <Shape>(value: unknown) => asObject(value) as Unchecked<Shape>;

/** Returns a function that parses one field of a request body, and leaves the rest of the body unparsed. */
export const fieldParser =
  <Shape>(body: Json) =>
  (name: FieldName<Shape>): unknown =>
    body.get(name)?.parse();

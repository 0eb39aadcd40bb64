import { allowsValue, readLiteral, typesAllowed } from '../../../../validation/literals/read.ts';
import type { ValueStep } from '../step.ts';

const unquoting = (name: string, looksRight: RegExp): ValueStep => ({
  name,
  apply(value, violation) {
    const types = typesAllowed(violation);
    if (value.kind !== 'string' || types.includes('string')) return undefined;
    const text = value.parse() as string;
    const inside = looksRight.test(text) ? readLiteral(text) : undefined;
    return inside && allowsValue(types, inside) ? inside : undefined;
  },
});

/** Unquotes a scalar such as `"42"` or `"true"`. `"007"` stays a string, because it is not a JSON number. */
export const quotedScalar = unquoting('quoted_scalar', /^(?:-?\d[\d.eE+-]*|[Tt]rue|[Ff]alse|null|None)$/);

/** Unquotes an array or an object, such as `"[1, 2]"`. */
export const quotedContainer = unquoting('quoted_container', /^\s*[[{(]/);

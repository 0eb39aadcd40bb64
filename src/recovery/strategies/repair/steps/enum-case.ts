import { Json } from '../../../../util/json/json.ts';
import { theOnly } from '../resolve-tool.ts';
import type { ValueStep } from '../step.ts';

/** Corrects the case of an enum value, such as `"SEA"` for `"sea"`. */
export const enumCase: ValueStep = {
  name: 'enum_case',
  apply(value, { allowed = [] }) {
    if (value.kind !== 'string') return undefined;
    const written = (value.parse() as string).toLowerCase();
    const match = theOnly(allowed.filter((option) => typeof option === 'string' && option.toLowerCase() === written));
    return match === undefined ? undefined : Json.of(match);
  },
};

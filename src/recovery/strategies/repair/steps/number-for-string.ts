import { Json } from '../../../../util/json/json.ts';
import { typesAllowed } from '../../../../validation/literals/read.ts';
import type { ValueStep } from '../step.ts';

/** Quotes a number where a string is required, keeping its digits: `1.50` becomes `"1.50"`. */
export const numberForString: ValueStep = {
  name: 'number_for_string',
  apply: (value, violation) =>
    value.kind === 'number' && typesAllowed(violation).includes('string') ? Json.of(value.text) : undefined,
};

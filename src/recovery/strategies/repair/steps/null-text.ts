import { Json } from '../../../../util/json/json.ts';
import type { ValueStep } from '../step.ts';

/**
 * Reads `"null"` or `"None"` as null where the schema allows no string, or only others that it lists.
 * If null is not allowed either, `null_for_optional` then removes the argument.
 */
export const nullText: ValueStep = {
  name: 'null_text',
  apply(value, { code, allowed }) {
    if (value.text !== '"null"' && value.text !== '"None"') return undefined;
    const isListed = allowed?.some((option) => typeof option === 'string' && /^(?:null|none)$/i.test(option));
    return (code === 'wrong_type' || allowed) && !isListed ? Json.of(null) : undefined;
  },
};

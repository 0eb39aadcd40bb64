import { OMIT, type ValueStep } from '../step.ts';

/**
 * `null` where the schema has no null. If the argument was required, the result is refused.
 * In a map the key is data too, and `null` often asks for its removal.
 */
export const nullForOptional: ValueStep = {
  name: 'null_for_optional',
  apply: (value, { code, inMap }) =>
    value.kind === 'null' && code !== 'unexpected_argument' && !inMap ? OMIT : undefined,
};

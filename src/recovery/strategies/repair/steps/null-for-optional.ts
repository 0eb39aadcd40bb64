import { OMIT, type ValueStep } from '../step.ts';

/**
 * Removes an argument that is `null` where the schema allows no null. If it was required, the call is then refused. An
 * entry of a map is kept, because its key is data and `null` there often asks for a deletion.
 */
export const nullForOptional: ValueStep = {
  name: 'null_for_optional',
  apply: (value, { code, inMap }) =>
    value.kind === 'null' && code !== 'unexpected_argument' && !inMap ? OMIT : undefined,
};

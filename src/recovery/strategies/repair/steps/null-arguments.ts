import type { TextStep } from '../step.ts';

/** `null` for no arguments. */
export const nullArguments: TextStep = {
  name: 'null_arguments',
  apply: (text) => (['null', 'None'].includes(text.trim()) ? '{}' : undefined),
};

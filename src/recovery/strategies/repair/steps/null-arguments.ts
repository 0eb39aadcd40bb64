import type { TextStep } from '../step.ts';

/** Replaces `null` or `None` as the whole of the arguments with `{}`. */
export const nullArguments: TextStep = {
  name: 'null_arguments',
  apply: (text) => (['null', 'None'].includes(text.trim()) ? '{}' : undefined),
};

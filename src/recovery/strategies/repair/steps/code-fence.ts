import type { TextStep } from '../step.ts';

const FENCE = '```';

/**
 * Removes a code fence around the arguments. Prose before it is dropped, unless it has a brace and so may hold
 * arguments.
 */
export const codeFence: TextStep = {
  name: 'code_fence',
  apply(text) {
    const opening = /^[^{`]*```\w*/.exec(text)?.[0];
    const rest = opening && text.slice(opening.length).trim();
    return rest?.endsWith(FENCE) ? rest.slice(0, -FENCE.length).trim() : rest;
  },
};

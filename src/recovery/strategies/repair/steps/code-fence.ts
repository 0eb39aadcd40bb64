import type { TextStep } from '../step.ts';

const FENCE = '```';

/** Arguments inside a code fence. Prose before it is dropped, unless it could hold arguments of its own. */
export const codeFence: TextStep = {
  name: 'code_fence',
  apply(text) {
    const opening = /^[^{`]*```\w*/.exec(text)?.[0];
    const rest = opening && text.slice(opening.length).trim();
    return rest?.endsWith(FENCE) ? rest.slice(0, -FENCE.length).trim() : rest;
  },
};

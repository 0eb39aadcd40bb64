import { readCloser } from '../../../../validation/leaks/readers/passage.ts';
import { Cursor } from '../../../../validation/literals/cursor.ts';
import { readGroup } from '../../../../validation/literals/extent.ts';
import { CONTROL_TOKEN } from '../control-tokens.ts';
import type { TextStep } from '../step.ts';

/** Drops tokens and extra brackets after the object, as in `{...}<|call|>`, `{...}</tool_call>` or `{...}}`. */
export const trailingTokens: TextStep = {
  name: 'trailing_tokens',
  apply(text) {
    const cursor = new Cursor(text).skipSpace();
    if (!cursor.sees('{')) return undefined;
    const object = readGroup(cursor);
    const rest = text.slice(cursor.at).trim();
    const after = new Cursor(rest.replace(CONTROL_TOKEN, ''));
    // After a comma, further arguments may have been lost.
    while (!after.skipSpace().sees(',') && readCloser(after));
    return rest && after.atEnd() ? object : undefined;
  },
};

import { Cursor } from '../../../../validation/leaks/cursor.ts';
import { onlyClosersFollow } from '../../../../validation/leaks/markup.ts';
import { readGroup } from '../../../../validation/leaks/readers/literal.ts';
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
    return rest && onlyClosersFollow(new Cursor(rest.replace(CONTROL_TOKEN, ''))) ? object : undefined;
  },
};

import { canonical } from '../../../../validation/canonical.ts';
import { Cursor } from '../../../../validation/literals/cursor.ts';
import { readGroup } from '../../../../validation/literals/extent.ts';
import type { TextStep } from '../step.ts';

/** Keeps one copy of an object that was written several times in a row, however each copy is spaced. */
export const repeatedObject: TextStep = {
  name: 'repeated_object',
  apply(text) {
    const cursor = new Cursor(text).skipSpace();
    if (!cursor.sees('{')) return undefined;
    const object = readGroup(cursor);
    const key = canonical(object);
    let repeats = 0;
    for (; cursor.skipSpace().sees('{'); repeats++) if (canonical(readGroup(cursor)) !== key) return undefined;
    return repeats > 0 ? object + text.slice(cursor.at) : undefined;
  },
};

import { tryParse } from '../../../../util/json/value.ts';
import type { TextStep } from '../step.ts';

/** Decodes a JSON string repeatedly, until the text is no longer one. */
export function decoded(text: string): string {
  const inside = text.trimStart().startsWith('"') ? tryParse(text) : undefined;
  return typeof inside === 'string' ? decoded(inside) : text;
}

/** Decodes arguments that were sent as a JSON string, such as `"{\"a\": 1}"`. */
export const doubleEncoding: TextStep = { name: 'double_encoding', apply: decoded };

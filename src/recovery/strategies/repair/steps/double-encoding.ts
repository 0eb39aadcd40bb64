import { tryParse } from '../../../../util/json/value.ts';
import type { TextStep } from '../step.ts';

/** The text inside however many layers of JSON string. */
export function decoded(text: string): string {
  const inside = text.trimStart().startsWith('"') ? tryParse(text) : undefined;
  return typeof inside === 'string' ? decoded(inside) : text;
}

/** `"{\"a\": 1}"` */
export const doubleEncoding: TextStep = { name: 'double_encoding', apply: decoded };

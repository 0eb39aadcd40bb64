// What JavaScript and Python allow in a literal and JSON does not. Each function rewrites one such thing as JSON.
import { rewrite } from './rewrite.ts';

/** `{city: "Oslo"}` */
export const quoteKeys = (text: string): string =>
  rewrite(text, { between: (code) => code.replace(/([{,]\s*)([\w$]+)(?=\s*:)/g, '$1"$2"') });

/** A control character after a backslash is left alone, since it may be a line continuation or a literal backslash. */
const escaped = (found: string): string => (found.length > 1 ? found : JSON.stringify(found).slice(1, -1));

/** A real line break, tab or other control character inside a string. */
export const escapeControlCharacters = (text: string): string =>
  rewrite(text, { string: (inside, quote) => quote + inside.replace(/\\.|[^ -\uffff]/gs, escaped) + quote });

/** `{"a": [1,],}` */
export const dropTrailingCommas = (text: string): string =>
  rewrite(text, { between: (code) => code.replace(/,(?=\s*[}\]])/g, '') });

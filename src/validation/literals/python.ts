import { rewrite } from './rewrite.ts';

const CONSTANTS: Record<string, string> = { True: 'true', False: 'false', None: 'null' };
const QUOTE_ESCAPES: Record<string, string> = { "\\'": "'", '"': '\\"' };

function asJsonString(inside: string, quote: string): string | undefined {
  // In `\/`, Python keeps the backslash and JavaScript drops it, so the string is ambiguous and is left alone.
  if (quote !== '"' && inside.includes('\\/')) return undefined;
  return `"${inside.replace(/\\.|"/gs, (found) => QUOTE_ESCAPES[found] ?? found)}"`;
}

/** `{'a': True, 'b': (1, None)}` as JSON. */
export function pythonToJson(text: string): string {
  const open: { bracket: string; hasComma: boolean }[] = [];
  // `(1)` is not a tuple. Its closing bracket is left as it is, so that the result is invalid JSON and is refused.
  const asJsonToken = (token: string): string => {
    if ('([{'.includes(token)) open.push({ bracket: token, hasComma: false });
    const inner = ')]}'.includes(token) ? open.pop() : open.at(-1);
    if (token === ',' && inner) inner.hasComma = true;
    if (token === '(') return '[';
    if (token === '()') return '[]';
    if (token === ')' && inner?.bracket === '(' && inner.hasComma) return ']';
    return CONSTANTS[token] ?? token;
  };
  return rewrite(text, {
    string: asJsonString,
    between: (code) => code.replace(/\(\)|[()[\]{},]|\b(?:True|False|None)\b/g, asJsonToken),
  });
}

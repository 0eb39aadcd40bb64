import { LIMITS } from '../core/limits.ts';
import type { Call } from '../core/reply.ts';
import { fullName } from '../core/tool.ts';
import { spellNumber } from '../util/json/big-number.ts';
import { scanText } from '../util/json/scan.ts';
import { spend } from './deadline.ts';
import { identity } from './schema/equality.ts';

/** A string or a number. */
const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

/** A tool's result may be far longer, and reading it exactly would hold up a valid call. */
const MAX_LENGTH = 256 * 1024;
const STEPS_A_CHARACTER = 200;

/** Parses valid JSON with each number turned into text, which JSON.parse cannot round. A letter tells the two apart. */
function parseExactly(text: string): unknown {
  const tagged = text.replace(TOKEN, (token) =>
    token[0] === '"' ? `"s${token.slice(1)}` : `"n${spellNumber(token)}"`,
  );
  return JSON.parse(tagged);
}

/** Undefined if the text is not JSON within the limit. */
function countKeys(text: string): number | undefined {
  try {
    return scanText(Buffer.from(text), { maxDepth: LIMITS.depth }).keys;
  } catch {
    return undefined;
  }
}

/**
 * A key that two JSON texts share if they differ only in spacing, order of keys and spelling.
 * Any other text is its own key. So is very long JSON, and JSON with a repeated key, on which parsers disagree.
 */
export function canonical(text: string): string {
  if (text.length > MAX_LENGTH) return text;
  spend(text.length * STEPS_A_CHARACTER);
  const keys = countKeys(text);
  if (keys === undefined) return text;
  const key = identity(parseExactly(text));
  return countKeys(key) === keys ? key : text;
}

/** A key that calls share if they would do the same. */
export const keyOfCall = (call: Call): string => `${fullName(call)}\n${canonical(call.arguments.trim() || '{}')}`;

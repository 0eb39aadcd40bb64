import { LIMITS } from '../core/limits.ts';
import type { Call } from '../core/reply.ts';
import { fullName } from '../core/tool.ts';
import { spellNumber } from '../util/json/big-number.ts';
import { Json } from '../util/json/json.ts';
import { countSteps } from './work.ts';

/** A tool's result can be far longer than this, and normalising it would delay a valid call. */
const MAX_LENGTH = 256 * 1024;

/** Encoding a text as UTF-8 would make all lone surrogates equal. */
const LONE_SURROGATE = /\p{Surrogate}/u;

/** Writes the value with sorted keys and one spelling for each string and number. Gives undefined if a key is repeated. */
function writeCanonical(json: Json): string | undefined {
  const { kind } = json;
  if (kind === 'number') return spellNumber(json.text);
  if (kind !== 'object' && kind !== 'array') return JSON.stringify(JSON.parse(json.text));
  const members = new Map<string, string>();
  for (const { key, value } of json.members()) {
    const written = writeCanonical(value);
    if (written === undefined || members.has(key)) return undefined;
    members.set(key, kind === 'object' ? `${JSON.stringify(key)}:${written}` : written);
  }
  return kind === 'object' ? `{${[...members.values()].sort().join()}}` : `[${[...members.values()].join()}]`;
}

/**
 * Gives a key that two JSON texts share if they differ only in spacing, key order and the spelling of values.
 * Any other text is its own key. So is very long JSON, and JSON with a repeated key, on which parsers disagree.
 */
export function canonical(text: string): string {
  if (text.length > MAX_LENGTH) return text;
  countSteps('textSteps', text.length);
  const json = LONE_SURROGATE.test(text) ? undefined : Json.tryRead(text, { maxDepth: LIMITS.depth });
  return (json && writeCanonical(json)) ?? text;
}

/** Gives a key that two calls share if they have the same tool and equal arguments. */
export const keyOfCall = (call: Call): string => `${fullName(call)}\n${canonical(call.arguments.trim() || '{}')}`;

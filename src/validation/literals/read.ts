import { LIMITS } from '../../core/limits.ts';
import { Json } from '../../util/json/json.ts';
import { typeOf } from '../schema/types.ts';
import type { Violation } from '../schema/violation.ts';
import { pythonToJson } from './python.ts';
import { dropTrailingCommas, escapeControlCharacters, quoteKeys } from './syntax.ts';

const toJson = (text: string) => dropTrailingCommas(escapeControlCharacters(quoteKeys(pythonToJson(text))));

export const readJson = (text: string): Json | undefined => Json.tryRead(text, { maxDepth: LIMITS.depth });

/** Most text is not a literal, and testing its start is cheaper than the exception from a failed parse. */
const LITERAL_START = /^\s*(?:[[{("'\d-]|true|false|null|True|False|None)/;

/** The value of a JSON, Python or JavaScript literal. */
export function readLiteral(text: string): Json | undefined {
  if (!LITERAL_START.test(text)) return undefined;
  return readJson(text) ?? readJson(toJson(text));
}

export const typesAllowed = ({ types, allowed = [] }: Violation): readonly string[] => types ?? allowed.map(typeOf);

/**
 * Whether the value is of one of the types. Any number counts for `integer`, since validation checks that afterwards.
 */
export const allowsValue = (types: readonly string[], { kind }: Json): boolean =>
  types.includes(kind) || (kind === 'number' && types.includes('integer'));

import { LIMITS } from '../../core/limits.ts';
import { Json } from '../../util/json/json.ts';
import { typeOf } from '../schema/types.ts';
import type { Violation } from '../schema/violation.ts';
import { pythonToJson } from './python.ts';
import { dropTrailingCommas, escapeControlCharacters, quoteKeys } from './syntax.ts';

const toJson = (text: string) => dropTrailingCommas(escapeControlCharacters(quoteKeys(pythonToJson(text))));

export const readJson = (text: string): Json | undefined => Json.tryRead(text, { maxDepth: LIMITS.depth });

/** Most text is no literal, and the error that says so costs more than this look at its start. */
const LITERAL_START = /^\s*(?:[[{("'\d-]|true|false|null|True|False|None)/;

/** The value of a JSON, Python or JavaScript literal. */
export function readLiteral(text: string): Json | undefined {
  if (!LITERAL_START.test(text)) return undefined;
  return readJson(text) ?? readJson(toJson(text));
}

export const typesAllowed = ({ types, allowed = [] }: Violation): readonly string[] => types ?? allowed.map(typeOf);

/** Whether a number is whole is left to the schema's own check. */
export const allowsValue = (types: readonly string[], { kind }: Json): boolean =>
  types.includes(kind) || (kind === 'number' && types.includes('integer'));

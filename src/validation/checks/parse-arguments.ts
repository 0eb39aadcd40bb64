import { LIMITS } from '../../core/limits.ts';
import { restoreDigits } from '../../util/json/exact.ts';
import { Json } from '../../util/json/json.ts';
import { JsonError } from '../../util/json/json-error.ts';
import { type Scan, scanText } from '../../util/json/scan.ts';
import { type Fields, isObject } from '../../util/json/value.ts';
import { describe } from '../schema/describe.ts';
import { checkCounts, measure, tooDeep } from '../schema/measure.ts';
import { describePath, memberPath, type Violation } from '../schema/violation.ts';

const BYTES_BEFORE = 40;
const BYTES_AFTER = 20;

/** Advice for the usual mistakes, chosen by the text at the point where the JSON becomes invalid. */
const HINTS: [RegExp, string][] = [
  [/^'/, 'JSON puts strings and keys in double quotes'],
  [/^(?:True|False|None)\b/, 'JSON writes true, false and null'],
  [/^```/, 'send the JSON object with no code fence'],
];

/**
 * The violation has no path, so that a setting which ignores one argument's faults cannot let unparsed text through.
 */
const malformed = (message: string): Violation => ({ code: 'malformed_arguments', path: '', message });

/** The text between two offsets, on one line and in whole characters. */
function excerpt(bytes: Buffer, start: number, end: number): string {
  const text = bytes.toString('utf8', Math.max(start, 0), end).replace(/^\ufffd+|\ufffd+$/g, '');
  return text.replace(/\p{Cc}/gu, (character) => (character === '\n' ? '⏎' : '␣'));
}

function notJson(bytes: Buffer, { message, offset }: JsonError): Violation {
  const before = `${offset > BYTES_BEFORE ? '…' : ''}${excerpt(bytes, offset - BYTES_BEFORE, offset)}`;
  const after = `${excerpt(bytes, offset, offset + BYTES_AFTER)}${offset + BYTES_AFTER < bytes.length ? '…' : ''}`;
  const place = [before && `after \`${before}\``, after && `at \`${after}\``].filter(Boolean).join(', ');
  const hint = HINTS.find(([mistake]) => mistake.test(after))?.[1] ?? 'send exactly one JSON object';
  return malformed(`the arguments are not valid JSON: ${message} (${place}); ${hint}`);
}

function notAnObject(value: unknown): Violation {
  const isEncodedTwice = typeof value === 'string' && /^\s*\{/.test(value);
  const advice = isEncodedTwice ? '; send the object itself, not a string that holds it' : '';
  return malformed(`the arguments must be a JSON object, got ${describe(value)}${advice}`);
}

function repeatedKey(json: Json, path: string): string | undefined {
  const keys = new Set<string>();
  for (const { key } of json.members()) {
    if (keys.has(key)) return memberPath(path, key);
    keys.add(key);
  }
  for (const { key, value } of json.members()) {
    const found = (value.kind === 'object' || value.kind === 'array') && repeatedKey(value, memberPath(path, key));
    if (found) return found;
  }
  return undefined;
}

function scan(bytes: Buffer): Scan | Violation {
  try {
    return scanText(bytes, { maxDepth: LIMITS.depth });
  } catch (error) {
    if (!(error instanceof JsonError)) throw error;
    if (error.pastLimit) throw tooDeep();
    return notJson(bytes, error);
  }
}

/** Parses a call's arguments, or says why they are not exactly one JSON object. Throws a LimitError past a limit. */
export function parseArguments(text: string): { value: Fields } | Violation {
  if (/^[ \t\r\n]*$/.test(text)) return { value: {} };
  const bytes = Buffer.from(text);
  const found = scan(bytes);
  if ('code' in found) return found;
  checkCounts(found);
  const value = restoreDigits(JSON.parse(text), bytes, found.longNumbers);
  if (!isObject(value)) return notAnObject(value);
  if (measure(value).keys === found.keys) return { value };
  return malformed(
    `${describePath(repeatedKey(Json.read(bytes), '') ?? '')} is given more than once; give each key once`,
  );
}

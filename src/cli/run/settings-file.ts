import { existsSync, readFileSync } from 'node:fs';
import { type ParseError, parse, printParseErrorCode } from 'jsonc-parser';
import { InputError } from '../../util/input-error.ts';
import { valueAt } from '../../util/json/pointer.ts';
import { asObject, asString, type Fields } from '../../util/json/value.ts';

/** Parses JSON that may have comments and trailing commas, as agents allow in their settings. */
export function parseJsonc(text: string): unknown {
  const errors: ParseError[] = [];
  const value = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (errors[0]) throw new Error(`${printParseErrorCode(errors[0].error)} at character ${errors[0].offset}`);
  return value;
}

/** Parses an agent's settings. A fault is an error, since a guess could send the agent's key to the wrong server. */
export function parseSettings(source: string, read: () => unknown): Fields {
  try {
    return asObject(read());
  } catch (error) {
    // A parser's further lines quote the file, which may hold keys.
    throw new InputError(`cannot read ${source}: ${(error as Error).message.split('\n')[0]}`);
  }
}

/** Reads one of an agent's settings files. One that does not exist is empty. */
export const readSettings = (path: string, parseText: (text: string) => unknown = parseJsonc): Fields =>
  existsSync(path) ? parseSettings(path, () => parseText(readFileSync(path, 'utf8').replace(/^\uFEFF/, ''))) : {};

export const textAt = (settings: unknown, pointer: string): string | undefined =>
  asString(valueAt(settings, pointer)) || undefined;

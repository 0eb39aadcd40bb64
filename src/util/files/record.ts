import { InputError } from '../input-error.ts';
import type { Json } from '../json/json.ts';

/** One top-level value of a file: all of a JSON file, a line of JSON Lines, or a YAML document. */
export interface FileRecord {
  /** The file as messages name it. */
  file: string;
  value: unknown;
  /** The value as it was written, which keeps repeated keys and the spelling of numbers. */
  json(): Json;
  /** The line of the key or item at a JSON Pointer or, if there is none, of the nearest one above it. */
  lineOf(pointer: string): number;
}

export const errorOnLine = (file: string, line: number, cause: string): InputError =>
  new InputError(`${file}:${line}: ${cause}`);

/** An error that names the file and line of the part of `record` at `pointer`. */
export const errorAt = (record: FileRecord, pointer: string, cause: string): InputError =>
  errorOnLine(record.file, record.lineOf(pointer), cause);

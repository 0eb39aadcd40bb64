import { dirname } from 'node:path';
import { readFileRecords } from '../util/files/read.ts';
import { errorAt, type FileRecord } from '../util/files/record.ts';
import type { Json } from '../util/json/json.ts';
import { childPointer } from '../util/json/pointer.ts';
import { type Fields, isObject } from '../util/json/value.ts';
import { fromText } from './from-text.ts';
import type { Layer } from './layer.ts';
import { SCHEMA, type Shape, shapeOf } from './schema.ts';
import { settingName } from './validate.ts';
import { type Env, readVariable } from './variables.ts';

/** Matches `${NAME}` and `${NAME:-fallback}`. A second `$` in front escapes either. */
const REFERENCE = /\$(\$?)\{([A-Za-z_]\w*)(?::-([^}]*))?\}/g;

/** YAML's parser refuses a repeated key, but JSON's would let a second `deny` silently replace the first. */
function refuseRepeatedKeys(record: FileRecord, json: Json, parent: string): void {
  const seen = new Set<string>();
  for (const { key, value } of json.members()) {
    const pointer = childPointer(parent, key);
    if (seen.has(key)) throw errorAt(record, pointer, `${settingName(pointer)} is set twice`);
    seen.add(key);
    refuseRepeatedKeys(record, value, pointer);
  }
}

/**
 * Reads the settings that `wanted` accepts from a file, and collects the names of the variables that they use.
 * Variables are expanded after parsing, so that a variable's value is never read as YAML.
 */
export async function readFileLayer(
  path: string,
  env: Env,
  wanted: (key: string) => boolean,
): Promise<Layer & { variables: Set<string>; isEmpty?: true }> {
  const variables = new Set<string>();
  const [record, second] = await readFileRecords(path);
  if (!record) return { values: {}, place: () => path, variables, isEmpty: true };
  if (second) throw errorAt(second, '', 'a second document begins here; the settings must be one');
  if (!isObject(record.value)) throw errorAt(record, '', 'the settings must be a mapping, such as "upstream: ollama"');
  refuseRepeatedKeys(record, record.json(), '');

  const expandText = (text: string, shape: Shape | undefined, pointer: string): unknown => {
    const expanded = text.replace(REFERENCE, (whole, escaped: string, name: string, fallback?: string) => {
      if (escaped) return whole.slice(1);
      variables.add(name);
      const value = readVariable(env, name) ?? fallback;
      if (value !== undefined) return value;
      throw errorAt(record, pointer, `${settingName(pointer)} uses the variable ${name}, which is unset or empty`);
    });
    if (expanded === text) return text;
    return expanded === '' ? undefined : fromText(expanded, shape);
  };

  const expand = (value: unknown, shape: Shape | undefined, pointer: string): unknown => {
    if (typeof value === 'string') return expandText(value, shape, pointer);
    const inner = (key: string, member: unknown) => expand(member, shapeOf(shape, key), childPointer(pointer, key));
    if (Array.isArray(value)) return value.map((item, index) => inner(String(index), item));
    if (!isObject(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, inner(key, member)]));
  };

  const written = Object.fromEntries(Object.entries(record.value).filter(([key]) => wanted(key)));
  return {
    values: expand(written, SCHEMA, '') as Fields,
    folder: dirname(path),
    place: (pointer) => `${record.file}:${record.lineOf(pointer)}`,
    variables,
  };
}

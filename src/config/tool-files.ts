import { findTools, type Refuse } from '../core/find-tools.ts';
import type { Tool } from '../core/tool.ts';
import { listFiles, nameOf, readFileRecords } from '../util/files/read.ts';
import { errorAt, type FileRecord } from '../util/files/record.ts';
import { InputError } from '../util/input-error.ts';

/** A tool as a file defines it. */
export interface Definition extends Tool {
  /** Only lint looks at the description. */
  description?: unknown;
  /** Whether the definition asks for OpenAI's strict mode. */
  strict: boolean;
  record: FileRecord;
  /** The JSON Pointers, within the record, of the object that holds the name, and of the schema. */
  pointer: string;
  schemaPointer: string;
}

function definitionsIn(record: FileRecord): Definition[] {
  const refuse: Refuse = (pointer, cause) => errorAt(record, pointer, cause);
  return findTools(record.value, refuse).map(({ tool, fields, pointer, schemaKey }) => ({
    ...tool,
    description: fields.description,
    // Anthropic's strict mode has other rules.
    strict: fields.strict === true && schemaKey === 'parameters',
    record,
    pointer,
    schemaPointer: schemaKey ? `${pointer}/${schemaKey}` : pointer,
  }));
}

/**
 * The definitions in a file, a folder, or standard input for `-`.
 * A file that defines no tool is an error, because pinning it would let every call through unnoticed.
 */
export async function readDefinitions(path: string): Promise<Definition[]> {
  const definitions: Definition[][] = [];
  for (const file of await listFiles(path)) {
    const found = (await readFileRecords(file)).flatMap(definitionsIn);
    if (found.every(({ kind }) => kind === 'builtin')) {
      const what = found.length > 0 ? "only what reads as a provider's built-in tools" : 'no tool definitions';
      throw new InputError(`${nameOf(file)} holds ${what}; expected a tool, a list of tools or a request with "tools"`);
    }
    definitions.push(found);
  }
  return definitions.flat();
}

/** The tools in a parsed value: one definition, a list of them, or a whole request. */
export const toolsFrom = (value: unknown): Tool[] =>
  findTools(value, (pointer, cause) => new InputError(`tools${pointer}: ${cause}`)).map(({ tool }) => tool);

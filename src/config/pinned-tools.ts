import type { Tool } from '../core/tool.ts';
import { errorAt } from '../util/files/record.ts';
import { flawInToolName } from './check-rules.ts';
import { readDefinitions } from './tool-files.ts';
import { unenforcedIn } from './unenforced.ts';

/** Reads the file or folder that `pinnedTools` names, and refuses a definition that would not be enforced whole. */
export async function readPinnedTools(path: string): Promise<Tool[]> {
  return (await readDefinitions(path)).map(({ kind, name, namespace, schema, record, pointer, schemaPointer }) => {
    const flaw = flawInToolName(name);
    if (flaw) throw errorAt(record, `${pointer}/name`, `the name of a pinned tool ${flaw}`);
    const unenforced = unenforcedIn(schema);
    if (!unenforced) return { kind, name, namespace, schema };
    const { schemaPath, message } = unenforced;
    throw errorAt(
      record,
      schemaPointer + schemaPath,
      `the pinned tool ${name} cannot use ${schemaPath || 'its schema'}: ${message}`,
    );
  });
}

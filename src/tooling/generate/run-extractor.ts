import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { failedTo } from '../../util/files/read.ts';
import { InputError } from '../../util/input-error.ts';
import { Json } from '../../util/json/json.ts';
import type { Fields } from '../../util/json/value.ts';
import { type Candidate, fromSchema, type GeneratedTool } from './candidate.ts';

/** What an extractor says of one export. A name or description in `overrides` beats the schema's own. */
export type Extracted = Omit<Candidate, 'generate'> &
  ({ schema: Fields; overrides?: Partial<Omit<GeneratedTool, 'schema'>> } | { error: string });

/** The last line that an extractor prints. */
export type Extraction = { exports: Extracted[] } | { error: string };

/**
 * Runs a program that imports `file` and prints its schemas. Users' code gets a process of its own,
 * so that what it prints stays out of the definitions and what it leaves open cannot hold the command.
 */
export async function runExtractor(command: string, args: string[], file: string): Promise<Candidate[]> {
  const child = spawn(command, [...args, file], { stdio: ['ignore', 'pipe', 'inherit'] });
  const [output, [status]] = await Promise.all([
    text(child.stdout),
    once(child, 'close').catch(failedTo('run', command)),
  ]);
  const extraction = Json.tryRead(output.slice(output.lastIndexOf('\n') + 1))?.parse() as Extraction | undefined;
  if (!extraction) throw new InputError(`${file}: ${command} ended with status ${status} before the file was read`);
  if ('error' in extraction) throw new InputError(`${file}: ${extraction.error}`);

  return extraction.exports.map((found) => {
    if ('schema' in found) {
      const tool = { ...fromSchema(found.name, found.schema), ...found.overrides };
      return { name: tool.name, skipReason: found.skipReason, generate: () => tool };
    }
    const generate = () => {
      throw new InputError(`${file}: ${found.name}: ${found.error}`);
    };
    return { name: found.name, skipReason: found.skipReason, generate };
  });
}

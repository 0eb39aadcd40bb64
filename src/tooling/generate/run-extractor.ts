import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { findTools } from '../../core/find-tools.ts';
import { failedTo } from '../../util/files/read.ts';
import { InputError } from '../../util/input-error.ts';
import { Json } from '../../util/json/json.ts';
import { asObject, asString, type Fields, isObject } from '../../util/json/value.ts';
import { type Candidate, fromSchema, type GeneratedTool } from './candidate.ts';

/** What an extractor reports of one export. With neither a schema nor a definition, it has an error or a skip reason. */
export interface Extracted extends Omit<Candidate, 'generate'> {
  schema?: Fields;
  /** A name or description to use in place of the schema's own. */
  overrides?: Partial<Pick<GeneratedTool, 'name' | 'description'>>;
  /** A whole definition in any wire shape. Its schema is written as it is. */
  definition?: unknown;
  error?: string;
}

const WITHOUT_SCHEMA = 'it is a built-in or free-text tool, which has no schema';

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
  return candidatesFrom(extraction, file);
}

export function candidatesFrom(extraction: Extraction, file: string): Candidate[] {
  if ('error' in extraction) throw new InputError(`${file}: ${extraction.error}`);

  return extraction.exports.flatMap((found) => candidatesOf(found, file));
}

function candidatesOf(found: Extracted, file: string): Candidate[] {
  const { name, skipReason, origin } = found;
  const errorFor = (cause: string) => new InputError(`${file}: ${name}: ${cause}`);
  const failing = (error: unknown) => () => {
    throw error;
  };
  if (found.schema) {
    const tool = { ...fromSchema(name, found.schema), ...found.overrides };
    return [{ name: tool.name, skipReason, origin, generate: () => tool }];
  }
  if (!found.definition)
    return [{ name, skipReason, origin, generate: failing(errorFor(found.error ?? skipReason ?? '')) }];

  const about = asObject(found.definition);
  return findTools(about, (_, cause) => errorFor(cause)).map(({ tool, fields, schemaKey }) => {
    const candidate = { name: tool.name, skipReason, origin };
    if (tool.kind !== 'function') {
      const error = new InputError(`${file}: ${tool.name}: ${WITHOUT_SCHEMA}`);
      return { ...candidate, skipReason: WITHOUT_SCHEMA, generate: failing(error) };
    }
    const generated: GeneratedTool = {
      name: tool.name,
      description: asString(fields.description),
      schema: isObject(tool.schema) ? tool.schema : { type: 'object', properties: {} },
    };
    // Anthropic's `strict` is another mode than OpenAI's.
    if (typeof fields.strict === 'boolean' && schemaKey === 'parameters') generated.strict = fields.strict;
    if (tool.namespace) generated.namespace = { name: tool.namespace, description: asString(about.description) };
    return { ...candidate, generate: () => generated };
  });
}

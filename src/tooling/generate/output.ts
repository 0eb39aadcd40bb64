import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { ScalarTag } from 'yaml';
import { failedTo, filesIn, formatOf, readFileRecords } from '../../util/files/read.ts';
import { InputError } from '../../util/input-error.ts';
import { BigNumber } from '../../util/json/big-number.ts';
import { parseExact, stringifyExact } from '../../util/json/exact.ts';
import type { GeneratedTool } from './candidate.ts';

/** A tool's definition in each wire shape. */
export const SHAPES = {
  chat: ({ name, description, schema, strict }: GeneratedTool) => ({
    type: 'function',
    function: { name, description, parameters: schema, strict },
  }),
  // Responses turns `strict` on by default, and that would make every argument required.
  responses: ({ name, description, schema, strict = false }: GeneratedTool) => ({
    type: 'function',
    name,
    description,
    parameters: schema,
    strict,
  }),
  anthropic: ({ name, description, schema }: GeneratedTool) => ({ name, description, input_schema: schema }),
  mcp: ({ name, description, schema }: GeneratedTool) => ({ name, description, inputSchema: schema }),
};
export type Shape = keyof typeof SHAPES;

/** The list that a request would carry, in which the tools of a namespace are gathered under it. */
export function definitionsOf(tools: GeneratedTool[], shape: Shape): unknown[] {
  const members = new Map<string, unknown[]>();
  return tools.flatMap((tool): unknown[] => {
    const { namespace } = tool;
    const definition = SHAPES[shape](tool);
    if (!namespace) return [definition];
    if (shape !== 'responses')
      throw new InputError(`${tool.name} is in the namespace ${namespace.name}, which needs --format responses`);
    if (members.get(namespace.name)?.push(definition)) return [];
    members.set(namespace.name, [definition]);
    return [{ type: 'namespace', ...namespace, tools: members.get(namespace.name) }];
  });
}

/** The records that each file should hold. */
export type OutputPlan = Map<string, unknown[]>;

/** An MCP server may send any name, so slashes and a leading dot are replaced to keep the file visible in the folder. */
const fileNameOf = (name: string) => `${name.replace(/^\.|[^\p{L}\p{N}_.-]/gu, '_') || '_'}.json`;

/** `out` is a file for all the tools if its name gives a format, and otherwise a folder with a file for each. */
export function planFiles(out: string, tools: GeneratedTool[], shape: Shape): OutputPlan {
  // The round trip drops undefined members, so that the values can be compared with those on disk.
  const definitions = parseExact(stringifyExact(definitionsOf(tools, shape))) as unknown[];
  const format = formatOf(out);
  if (format) return new Map([[out, format === 'lines' ? definitions : [definitions]]]);

  // A namespace is one definition, so its tools share a file.
  const paths = [...new Set(tools.map((tool) => tool.namespace?.name ?? tool))].map((entry) =>
    join(out, fileNameOf(typeof entry === 'string' ? entry : entry.name)),
  );
  // Some file systems ignore case.
  if (new Set(paths.map((path) => path.toLowerCase())).size < paths.length)
    throw new InputError(`two tools would share a file in ${out}; give --out the name of one .json file`);
  return new Map(paths.map((path, index) => [path, [definitions[index]]]));
}

/** How YAML writes a big number. */
const BIG_NUMBER: ScalarTag = {
  tag: 'tag:yaml.org,2002:float',
  default: true,
  identify: (value) => value instanceof BigNumber,
  resolve: (text) => BigNumber.read(text),
  stringify: ({ value }) => String(value),
};

async function textOf(path: string, records: unknown[]): Promise<string> {
  if (formatOf(path) === 'yaml') return (await import('yaml')).stringify(records[0], { customTags: [BIG_NUMBER] });
  return records.map((record) => `${stringifyExact(record, formatOf(path) === 'lines' ? 0 : 2)}\n`).join('');
}

/** Values are compared, not bytes, so a formatter or a change of line endings does not make a file stale. */
async function isCurrent(path: string, records: unknown[]): Promise<boolean> {
  const onDisk = await readFileRecords(path).catch(() => []);
  return isDeepStrictEqual(
    onDisk.map(({ value }) => value),
    records,
  );
}

/** The files of the plan that are missing or differ. */
export async function staleFiles(plan: OutputPlan): Promise<string[]> {
  const stale: string[] = [];
  for (const [path, records] of plan) if (!(await isCurrent(path, records))) stale.push(path);
  return stale;
}

/** The files in an output folder that no source accounts for. A person may have written them, so they are never deleted. */
export async function leftoverFiles(out: string, plan: OutputPlan): Promise<string[]> {
  return plan.has(out) || !existsSync(out) ? [] : (await filesIn(out)).filter((path) => !plan.has(path));
}

export async function writeRecords(path: string, records: unknown[]): Promise<void> {
  await mkdir(dirname(path), { recursive: true }).catch(failedTo('write', path));
  await writeFile(path, await textOf(path, records)).catch(failedTo('write', path));
}

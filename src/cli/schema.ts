import { Command, InvalidArgumentError, Option } from 'commander';
import { generateTools, type SourceOptions } from '../tooling/generate/generate.ts';
import {
  definitionsOf,
  leftoverFiles,
  planFiles,
  SHAPES,
  type Shape,
  staleFiles,
  writeRecords,
} from '../tooling/generate/output.ts';
import { InputError } from '../util/input-error.ts';
import { stringifyExact } from '../util/json/exact.ts';
import { printable } from '../util/text/printable.ts';

interface Flags extends Omit<SourceOptions, 'headers'> {
  out?: string;
  check?: boolean;
  format: Shape;
  header?: Headers;
}

const printNote = (line: string) => console.error(printable(line));

function addHeader(text: string, headers = new Headers()): Headers {
  const [, name = '', value = ''] = /^([^:]*):(.*)$/.exec(text) ?? [];
  try {
    headers.append(name, value);
    return headers;
  } catch {
    throw new InvalidArgumentError('Write it as "Name: value".');
  }
}

async function schema(sources: string[], { out, check, format, header, ...options }: Flags): Promise<void> {
  if (check && !out) throw new InputError('--check needs --out, the file or folder to compare with');
  const { tools, notes } = await generateTools(sources, { ...options, headers: header });
  notes.forEach(printNote);
  if (!out) return console.log(stringifyExact(definitionsOf(tools, format), 2));

  const plan = planFiles(out, tools, format);
  const stale = await staleFiles(plan);
  const leftovers = await leftoverFiles(out, plan);
  for (const path of stale) {
    if (!check) await writeRecords(path, plan.get(path) ?? []);
    printNote(check ? `${path} is out of date; run this command without --check` : `wrote ${path}`);
  }
  for (const path of leftovers) printNote(`${path} comes from none of these sources; delete it if its tool is gone`);
  if (stale.length + leftovers.length === 0) printNote(`${out} is up to date`);
  else if (check) process.exitCode = 1;
}

export const command = new Command('schema')
  .description('write tool definitions from agent frameworks, TypeScript, Zod, Python or an MCP server')
  .argument('<source...>', "a .ts, .js or .py file, or an MCP server's URL")
  .option('-o, --out <path>', 'a .json, .jsonl or .yaml file, or a folder for a file a tool (default: standard output)')
  .option('--check', 'write nothing, and exit 1 if --out is out of date')
  .addOption(new Option('--format <shape>', 'the shape of a definition').choices(Object.keys(SHAPES)).default('chat'))
  .option('--only <names>', 'the tools to keep: names or globs, joined by commas', (text, before: string[] = []) => [
    ...before,
    ...text.split(',').map((name) => name.trim()),
  ])
  .addOption(new Option('--python <path>', 'the interpreter that has your packages').env('PYTHON'))
  .option('--mcp', 'the sources are a command that starts an MCP server; put -- before it')
  .option('-H, --header <header>', 'a header for an MCP server\'s URL, as "Name: value"', addHeader)
  .addHelpText(
    'after',
    `
Examples:
  callsieve schema src/tools.ts --out schemas/tools.json
  callsieve schema app/tools.py --out schemas/tools.json --check
  callsieve schema --mcp -- node server.js`,
  )
  .action(schema);

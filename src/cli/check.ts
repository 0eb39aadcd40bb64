import { Command, Option } from 'commander';
import colors from 'picocolors';
import { readDefinitions } from '../config/tool-files.ts';
import { describeFault, type Fault, toFault } from '../core/fault.ts';
import { requestWithTools } from '../core/request.ts';
import type { Tool } from '../core/tool.ts';
import { type CheckerOptions, checkerFor } from '../library/checker.ts';
import { savedCallsIn } from '../tooling/check/saved-calls.ts';
import { nameOf, readRecords } from '../util/files/read.ts';
import { errorAt, type FileRecord } from '../util/files/record.ts';
import { InputError } from '../util/input-error.ts';
import { plural } from '../util/text/plural.ts';
import { printable } from '../util/text/printable.ts';
import { truncated } from '../validation/checks/truncated.ts';

interface Flags extends Pick<CheckerOptions, 'formats' | 'unknownArguments'> {
  tools?: string;
  json?: boolean;
}

interface SavedCallVerdict {
  file: string;
  line: number;
  name: string;
  valid: boolean;
  faults: Fault[];
}

/** Returns a verdict for each call of the record, or undefined for a call that was not saved whole. */
function verdictsOn(record: FileRecord, given: readonly Tool[] | undefined, options: CheckerOptions) {
  return savedCallsIn(record).map(({ call, isCut, pointer, tools: saved }): SavedCallVerdict | undefined => {
    if (!call) return undefined;
    const tools = given ?? saved;
    if (!tools) throw errorAt(record, pointer, 'no "tools" were saved with this call; name their file with --tools');
    const faults = isCut
      ? [toFault(truncated(call, requestWithTools(tools)))]
      : checkerFor(tools, options).check(call).faults;
    return { file: record.file, line: record.lineOf(pointer), name: call.name, valid: faults.length === 0, faults };
  });
}

const faultLines = ({ file, line, faults }: SavedCallVerdict): string[] =>
  faults.map((fault) => `${printable(file)}:${line}: ${colors.red(fault.code)}: ${printable(describeFault(fault))}`);

async function check(paths: string[], { tools: toolsPath, json, ...options }: Flags): Promise<void> {
  if ([toolsPath, ...paths].filter((path) => path === '-').length > 1)
    throw new InputError('standard input can be read only once');
  const tools = toolsPath === undefined ? undefined : await readDefinitions(toolsPath);
  const records = (await Promise.all(paths.map(readRecords))).flat();
  const all = records.flatMap((record) => verdictsOn(record, tools, options));
  const results = all.filter((verdict) => verdict !== undefined);
  const invalid = results.filter(({ valid }) => !valid).length;
  const counts = {
    calls: results.length,
    valid: results.length - invalid,
    invalid,
    skipped: all.length - results.length,
  };

  const skipped = counts.skipped > 0 ? `; left out ${counts.skipped} whose arguments the log did not keep whole` : '';
  if (results.length === 0) throw new InputError(`found no call in ${paths.map(nameOf).join(', ')}${skipped}`);
  const summary = `${plural(counts.calls, 'call')}: ${counts.valid} valid, ${invalid} invalid${skipped}`;
  console.log(
    json ? JSON.stringify({ ...counts, results }, null, 2) : [...results.flatMap(faultLines), summary].join('\n'),
  );
  if (invalid > 0) process.exitCode = 1;
}

export const command = new Command('check')
  .description('judge saved tool calls as the proxy would; exits 1 if any has a fault')
  .argument('<path...>', 'calls, messages, replies or log lines: a file, a folder, or - for standard input')
  .option('-t, --tools <path>', 'the definitions (default: the "tools" saved with each call)')
  .addOption(new Option('--formats <mode>', 'as the setting (default: lenient)').choices(['lenient', 'strict', 'off']))
  .addOption(new Option('--unknown-arguments <mode>', 'as the setting (default: schema)').choices(['schema', 'reject']))
  .option('--json', 'print one JSON object')
  .action(check);

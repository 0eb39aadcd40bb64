import { Command } from 'commander';
import colors from 'picocolors';
import { readDefinitions } from '../config/tool-files.ts';
import { lintDefinitions, type PlacedProblem } from '../tooling/lint/lint-definitions.ts';
import { plural } from '../util/text/plural.ts';
import { printable } from '../util/text/printable.ts';

interface Flags {
  strict?: boolean;
  quiet?: boolean;
  json?: boolean;
}

function formatProblem({ file, line, tool, severity, rule, message, fix }: PlacedProblem): string {
  const label = severity === 'error' ? colors.red(severity) : colors.yellow(severity);
  return `${printable(file)}:${line}: ${label}: ${printable(`${tool}: ${message}`)} ${colors.dim(`(${rule})`)}
  fix: ${printable(fix)}`;
}

async function lint(paths: string[], { strict = false, quiet, json }: Flags): Promise<void> {
  const definitions = (await Promise.all([...new Set(paths)].map(readDefinitions))).flat();
  const all = lintDefinitions(definitions, strict);
  const errors = all.filter(({ severity }) => severity === 'error');
  const problems = quiet ? errors : all;
  const counts = { tools: definitions.length, errors: errors.length, advice: all.length - errors.length };
  const summary = `${plural(counts.tools, 'tool')}: ${plural(counts.errors, 'error')}, ${plural(counts.advice, 'piece of advice', 'pieces of advice')}`;
  console.log(
    json ? JSON.stringify({ ...counts, problems }, null, 2) : [...problems.map(formatProblem), summary].join('\n'),
  );
  if (errors.length > 0) process.exitCode = 1;
}

export const command = new Command('lint')
  .description('find mistakes in tool definitions; exits 1 if any is an error')
  .argument('<path...>', 'a JSON, JSON Lines or YAML file, a folder of them, or - for standard input')
  .option('--strict', "also find what OpenAI's strict mode refuses")
  .option('-q, --quiet', 'list the errors, and not the advice')
  .option('--json', 'print one JSON object')
  .action(lint);

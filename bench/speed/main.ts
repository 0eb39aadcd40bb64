// What callsieve costs beside a relay that checks nothing. Only the ratios within one run mean anything.
import { Command } from 'commander';
import { readDefinitions } from '../../src/config/tool-files.ts';
import { isObject } from '../../src/util/json/value.ts';
import { measureLibrary } from './library.ts';
import { measureMemory } from './memory.ts';
import { measureOpenStreams, STREAMS } from './open-streams.ts';
import { hasPythonSdks, measurePythonSdk } from './python-sdks.ts';
import { measureRequests } from './requests.ts';
import { measureStartUp } from './start-up.ts';
import { workloads } from './workloads.ts';

const { only, seconds, scale, schemas } = new Command('npm run bench --')
  .option(
    '--only <pattern>',
    'the workloads whose names match, or open-streams, python, library, start-up or memory',
    (pattern) => new RegExp(pattern),
    /./,
  )
  .option('--seconds <number>', 'to measure each workload, after a longer warm-up', Number, 2)
  .option('--scale <number>', 'multiplies the sizes in the workloads', Number, 1)
  .option('--schemas <path>', 'tool definitions for the workload with a new schema each time')
  .parse()
  .opts<{ only: RegExp; seconds: number; scale: number; schemas?: string }>();

const printRow = (cells: string[]) => console.log(`| ${cells.join(' | ')} |`);

function printHead(...titles: string[]): void {
  console.log();
  printRow(titles);
  printRow(titles.map((_, column) => (column === 0 ? '---' : '--:')));
}

const given = schemas ? (await readDefinitions(schemas)).map(({ schema }) => schema).filter(isObject) : undefined;
const chosen = workloads(scale, given).filter(({ name }) => only.test(name));
if (chosen.length > 0) printHead('workload', 'relay, µs', 'callsieve, µs', 'ratio', 'peak MB');
for (const workload of chosen) printRow(await measureRequests(workload, seconds));

if (only.test('open-streams')) {
  printHead(`${STREAMS} open streams`, 'KB each', 'longest wait, ms', 'beside a heavy request, ms');
  for (const program of ['relay', 'callsieve'] as const) printRow(await measureOpenStreams(program));
}
if (only.test('python') && !hasPythonSdks())
  console.log('\nThe Python SDKs are skipped. Set PYTHON to an interpreter that has anthropic, ollama and openai.');
else if (only.test('python')) {
  printHead('Python SDK', 'relay, ms', 'callsieve, ms', 'ratio');
  for (const workload of workloads(scale)) if (workload.protocol) printRow(await measurePythonSdk(workload, seconds));
}
if (only.test('library')) {
  printHead('checker', 'JSON.parse, µs', 'check, µs', 'ratio');
  (await measureLibrary()).forEach(printRow);
}
if (only.test('start-up')) {
  printHead('start-up', 'ms', 'ratio');
  (await measureStartUp()).forEach(printRow);
}
if (only.test('memory')) {
  printHead('memory', 'MB');
  (await measureMemory()).forEach(printRow);
}

import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Presets, SingleBar } from 'cli-progress';
import { Command, InvalidArgumentError } from 'commander';
import colors from 'picocolors';
import { loadSettings } from '../config/load.ts';
import { pickProfile } from '../config/profile.ts';
import type { SettingsInput } from '../config/settings.ts';
import { stateFolder } from '../config/store.ts';
import { readWhole } from '../inspector/read-filter.ts';
import { type Case, fieldsOf, GOLD_CASES, readCases } from '../tooling/eval/cases.ts';
import { digest, Journal } from '../tooling/eval/journal.ts';
import { htmlReport } from '../tooling/eval/report.ts';
import { runCases } from '../tooling/eval/run.ts';
import { type Summary, summarise } from '../tooling/eval/summary.ts';
import type { ModelUnderTest } from '../tooling/eval/trial.ts';
import { conclusions, HEAD, LEGEND, tableRows } from '../tooling/eval/wording.ts';
import { UpstreamServers } from '../upstream/upstream-server.ts';
import { failedTo } from '../util/files/read.ts';
import { InputError } from '../util/input-error.ts';
import { Json } from '../util/json/json.ts';
import type { Fields } from '../util/json/value.ts';
import { percent } from '../util/statistics.ts';
import { plural } from '../util/text/plural.ts';
import { printable } from '../util/text/printable.ts';
import { SERVE_FLAGS } from './setting-flags.ts';
import { formatTable } from './table.ts';

interface Flags extends SettingsInput {
  model: string[];
  request?: Fields;
  concurrency: number;
  journal?: string;
  json?: boolean;
  html?: string;
  failUnder?: number;
}

const SETTING_FLAGS = ['upstream', 'config', 'retries', 'recovery', 'repair'];

const say = (line: string) => console.error(printable(line));

function readRequest(text: string): Fields {
  const json = Json.tryRead(text);
  if (json?.kind === 'object') return fieldsOf(json);
  throw new InvalidArgumentError('Write it as a JSON object, such as {"max_tokens":512}.');
}

/** `--model` takes every word after it, and a file that it swallowed would leave the built-in cases to run. */
function addModel(name: string, before: string[] = []): string[] {
  if (/\.(ya?ml|jsonl?)$|\/$/i.test(name)) throw new InvalidArgumentError('Name files of cases before --model.');
  return [...before, name];
}

function readPercent(text: string): number {
  const value = Number(/^(\d+(?:\.\d+)?)%?$/.exec(text)?.[1]);
  if (value <= 100) return value;
  throw new InvalidArgumentError('It must be a number from 0 to 100.');
}

/** One model after the other, since a local server holds one in memory at a time. */
async function measure(
  cases: Case[],
  testedModels: ModelUnderTest[],
  journal: Journal,
  concurrency: number,
): Promise<Summary[]> {
  const format = '{bar} {value}/{total} cases, {eta_formatted} left';
  const bar = new SingleBar({ format, clearOnComplete: true, linewrap: true, etaBuffer: 30 }, Presets.shades_classic);
  bar.start(cases.length * testedModels.length, 0);
  try {
    const summaries: Summary[] = [];
    for (const tested of testedModels) {
      const run = await runCases(cases, tested, { journal, concurrency, onCaseDone: () => bar.increment() });
      summaries.push(summarise(tested, run));
    }
    return summaries;
  } finally {
    bar.stop();
  }
}

function formatSummaries(summaries: Summary[]): string {
  const sections = summaries.map((summary) =>
    [
      colors.bold(printable(summary.model)),
      formatTable(HEAD, tableRows(summary), 1),
      ...conclusions(summary).map(printable),
    ].join('\n'),
  );
  return [colors.dim(LEGEND), ...sections].join('\n\n');
}

function applyFailUnder(least: number, { model, arms, configured }: Summary): void {
  const { title, correct } = arms.find(({ arm }) => arm === configured) ?? {};
  if (!correct || (correct.count * 100) / correct.of >= least) return;
  say(
    `${model} is correct in ${correct.count} of ${correct.of} cases with ${title} (${percent(correct.rate)}), under ${least}%`,
  );
  process.exitCode = 1;
}

async function evaluate(paths: string[], flags: Flags): Promise<void> {
  const { model: models, request = {}, concurrency, journal: keptJournal, json, html, failUnder = 0, ...given } = flags;
  const settings = await loadSettings(given);
  const cases = await readCases(paths.length > 0 ? paths : [GOLD_CASES]);
  const servers = new UpstreamServers();
  const testedModels = [...new Set(models)].map((model): ModelUnderTest => {
    const profile = pickProfile(settings, { model })?.profile ?? settings;
    const other = profile.fallback?.upstream;
    return {
      model,
      profile,
      server: servers.of(profile.upstream),
      fallbackServer: other && servers.of(other),
      request,
    };
  });
  // A report that cannot be written should not come to light after hours of asking.
  if (html) await writeFile(html, '', { flag: 'a' }).catch(failedTo('write', html));

  const runName = digest([
    testedModels.map(({ model, profile }) => [model, profile.upstream.url]),
    cases.map(({ id }) => id),
  ]);
  const journal = await Journal.open(
    keptJournal ?? join(stateFolder(process.env), 'callsieve', 'eval', `${runName}.jsonl`),
  );
  if (journal.size > 0)
    say(`Going on from ${plural(journal.size, 'response')} in ${journal.path}; delete it to start afresh.`);
  const summaries = await measure(cases, testedModels, journal, concurrency).finally(() => servers.close());

  console.log(json ? printable(JSON.stringify({ models: summaries })) : formatSummaries(summaries));
  if (html) await writeFile(html, htmlReport(summaries)).catch(failedTo('write', html));
  const failed = summaries.flatMap(({ failures }) => failures).length;
  if (failed > 0)
    throw new InputError(`the server failed on ${plural(failed, 'case')}; run this again to try only those`);
  // A finished run is not replayed: the next one measures the model as it is then.
  if (!keptJournal) await rm(journal.path, { force: true });
  for (const summary of summaries) applyFailUnder(failUnder, summary);
}

export const command = new Command('eval')
  .description('measure on a real model what repair and each strategy are worth')
  .argument('[cases...]', 'YAML, JSON or JSON Lines files, folders, or - (default: the built-in cases)')
  .requiredOption('-m, --model <name...>', 'the models to compare', addModel);
for (const flag of SERVE_FLAGS) if (SETTING_FLAGS.includes(flag.attributeName())) command.addOption(flag);
command
  .option('--request <json>', 'more fields for every request, such as {"max_tokens":512}', readRequest)
  .option('--concurrency <number>', 'cases in progress at once', (text) => readWhole('--concurrency', text, 1), 4)
  .option('--journal <file>', "keep the server's responses here, and use those that it holds")
  .option('--json', 'print the figures and every case, as JSON')
  .option('--html <file>', 'also write a report with a chart')
  .option('--fail-under <percent>', 'exit 1 if a model is correct in fewer cases behind the proxy', readPercent)
  .addHelpText(
    'after',
    `
Examples:
  callsieve eval --upstream ollama --model qwen3:4b llama3.2 --html report.html
  callsieve eval cases.yaml --config callsieve.yaml --model qwen3:4b --fail-under 90`,
  )
  .action(evaluate);

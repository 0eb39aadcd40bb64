import { Command, Option } from 'commander';
import colors from 'picocolors';
import prettyMs from 'pretty-ms';
import { describeRemedies, localTime, ratesOf } from '../inspector/rates.ts';
import { readFilter, readWhole } from '../inspector/read-filter.ts';
import type { Counts } from '../store/counts.ts';
import { type FaultPattern, type NamedCounts, type Overview, readOverview } from '../store/overview.ts';
import { describeInterval, percent, type Share } from '../util/statistics.ts';
import { formatCount, plural } from '../util/text/plural.ts';
import { printable } from '../util/text/printable.ts';
import { jsonLine, readStore, type StoreFlags, withScopeFlags, withStoreFlags } from './logs-store.ts';
import { formatTable } from './table.ts';

const GROUPS = { model: 'models', label: 'labels', tool: 'tools', fault: 'faults' } as const;
type Group = keyof typeof GROUPS;

type Flags = StoreFlags & { by?: Group; limit: string };

const { bold, dim, yellow } = colors;
const PROBLEMS_SHOWN = 5;

const rateOrDash = (rate?: Share): string => (rate ? percent(rate.rate) : '-');

function formatGroup(group: Group, rows: NamedCounts[], limit: number): string {
  const hasAnswers = group === 'model' || group === 'label';
  const cells = rows.slice(0, limit).map((row) => {
    const { faultRate, recoveryRate, noCallRate } = ratesOf(row);
    return [
      printable(row.name),
      ...[
        formatCount(row.replies),
        formatCount(row.faulty),
        rateOrDash(faultRate),
        faultRate ? dim(describeInterval(faultRate)) : '',
      ],
      ...[rateOrDash(recoveryRate), formatCount(row.retryTokens), prettyMs(row.retryMs, { unitCount: 2 })],
      ...(hasAnswers ? [rateOrDash(noCallRate)] : []),
    ];
  });
  const head = [group, 'replies', 'faulty', 'rate', '95% interval', 'recovered', 'retry tokens', 'retry time'];
  const table = formatTable(hasAnswers ? [...head, 'no call'] : head, cells);
  return rows.length > limit ? `${table}\n${dim(`and ${rows.length - limit} more (see --limit)`)}` : table;
}

function formatProblem(problem: FaultPattern): string {
  const { model, tool, path, code, faulty, replies, example } = problem;
  const often = `${rateOrDash(ratesOf(problem).faultRate)} of replies (${formatCount(faulty)} of ${formatCount(replies)})`;
  return [
    [bold(printable(model)), printable(`${tool} ${path}`.trim()), yellow(code)].filter(Boolean).join('  '),
    ...(example ? [printable(example.message)] : []),
    [often, ...describeRemedies(problem)].join('; '),
    ...(example ? [dim(`callsieve logs show ${printable(example.requestId)}`)] : []),
  ].join('\n  ');
}

function formatTotal({ total, since, until }: Overview): string {
  const { faultRate, recoveryRate } = ratesOf(total);
  const unjudged = total.requests - total.replies;
  return [
    `${plural(total.requests, 'request')} from ${localTime(since)} to ${localTime(Math.min(until, Date.now()))}`,
    unjudged > 0 && `${formatCount(unjudged)} got no verdict, because the upstream failed or the client left`,
    faultRate &&
      `${bold(percent(faultRate.rate))} of first attempts had a fault (95% interval ${describeInterval(faultRate)})`,
    recoveryRate && `${bold(percent(recoveryRate.rate))} of those recovered: ${describeRemedies(total).join('; ')}`,
  ]
    .filter(Boolean)
    .join('\n');
}

function formatStats(overview: Overview, by: Group | undefined, limit: number): string {
  if (overview.total.requests === 0) return 'No counted request matches.';
  const groups = by ? [by] : (Object.keys(GROUPS) as Group[]);
  const problems = by ? [] : overview.problems.slice(0, PROBLEMS_SHOWN).map(formatProblem);
  const tables = groups.flatMap((group) => {
    const rows = overview[GROUPS[group]];
    return rows.length > 0 ? formatGroup(group, rows, limit) : [];
  });
  return [formatTotal(overview), ...problems, ...tables].join('\n\n');
}

function toJson({ since, until, total, ...overview }: Overview, by: Group | undefined): object {
  const withRates = (counts: Counts) => ({ ...counts, ...ratesOf(counts) });
  const lists = by ? [GROUPS[by]] : (['problems', ...Object.values(GROUPS)] as const);
  return {
    since,
    until,
    total: withRates(total),
    ...Object.fromEntries(lists.map((list) => [list, overview[list].map(withRates)])),
  };
}

export const command = withScopeFlags(withStoreFlags(new Command('stats')))
  .description('show how often first attempts have faults, which ones, and what retries fix and cost')
  .addOption(new Option('--by <group>', 'only this table').choices(Object.keys(GROUPS)))
  .option('-n, --limit <number>', 'rows in each table', '10')
  .option('--json', 'print every row, as JSON')
  .action((flags: Flags) => {
    const scope = readFilter(flags);
    const limit = readWhole('limit', flags.limit, 1);
    return readStore(flags, async (queries) => {
      const overview = await readOverview(queries, scope);
      console.log(flags.json ? jsonLine(toJson(overview, flags.by)) : formatStats(overview, flags.by, limit));
    });
  });

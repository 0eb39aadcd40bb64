import colors from 'picocolors';
import prettyMs from 'pretty-ms';
import {
  atMost,
  causeOf,
  describeFailures,
  describePeriod,
  describeRemedies,
  describeWidening,
  ratesOf,
} from '../inspector/rates.ts';
import type { Scope } from '../store/filter.ts';
import { NONE } from '../store/names.ts';
import type { FaultPattern, NamedCounts, Overview } from '../store/overview.ts';
import type { FailureCounts } from '../store/overview-lists.ts';
import { describeInterval, percent, type Share, share } from '../util/statistics.ts';
import { formatCount, plural } from '../util/text/plural.ts';
import { printable } from '../util/text/printable.ts';
import { formatTable } from './table.ts';

/** The overview's list for each value of `--by`, in the order in which they are printed. */
export const LISTS = {
  problem: 'problems',
  failure: 'failures',
  strategy: 'strategies',
  model: 'models',
  label: 'labels',
  agent: 'agents',
  tool: 'tools',
  fault: 'faults',
  suspicion: 'suspicions',
  invented: 'invented',
} as const;
export type List = keyof typeof LISTS;

const { bold, dim, yellow } = colors;
const PROBLEMS_SHOWN = 5;

const rateOrDash = (rate?: Share): string => (rate ? percent(rate.rate) : '-');

function formatRates(list: List, rows: NamedCounts[]): string {
  const hasAnswers = list !== 'tool' && list !== 'fault';
  const cells = rows.map((row) => {
    const { faultRate, fixRate, noCallRate } = ratesOf(row);
    return [
      printable(row.name),
      formatCount(row.replies),
      formatCount(row.faulty),
      rateOrDash(faultRate),
      faultRate ? dim(describeInterval(faultRate)) : '',
      atMost(row) + rateOrDash(fixRate),
      formatCount(row.retryTokens),
      prettyMs(row.retryMs, { unitCount: 2 }),
      ...(hasAnswers ? [rateOrDash(noCallRate)] : []),
    ];
  });
  const head = [list, 'replies', 'faulty', 'rate', '95% interval', 'fixed', 'retry tokens', 'retry time'];
  return formatTable(hasAnswers ? [...head, 'no call'] : head, cells);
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

const formatFailure = (row: FailureCounts): string =>
  `${yellow(row.error ?? 'unknown')}  ${plural(row.requests, 'request')}\n  ${printable(causeOf(row))}`;

const ENDED = ['ended in a call', 'ended in an answer'];
const ended = (of: number, ...counts: number[]) => [
  formatCount(of),
  ...counts.map((count) => `${formatCount(count)} (${rateOrDash(share(count, of))})`),
];

function formatRows(list: List, overview: Overview, limit: number): string {
  const first = <Row>(rows: Row[]) => rows.slice(0, limit);
  switch (list) {
    case 'problem':
      return first(overview.problems).map(formatProblem).join('\n\n');
    case 'failure':
      return [bold('why requests failed'), ...first(overview.failures).map(formatFailure)].join('\n');
    case 'strategy':
      return formatTable(
        [list, 'tried', ...ENDED],
        first(overview.strategies).map(({ name, tried, calls, answers }) => [name, ...ended(tried, calls, answers)]),
      );
    case 'suspicion':
      return formatTable(
        [list, 'replies', 'replaced by a call', 'by an answer'],
        first(overview.suspicions).map((row) => [
          row.name,
          ...ended(row.suspected, row.suspectedToCall, row.suspectedToAnswer),
        ]),
      );
    case 'invented':
      return formatTable(
        ['invented name', 'requests'],
        first(overview.invented).map(({ name, requests }) => [printable(name), formatCount(requests)]),
      );
    default:
      return formatRates(list, first(overview[LISTS[list]]));
  }
}

function formatList(list: List, overview: Overview, limit: number, isAlone: boolean): string[] {
  const isProblems = list === 'problem';
  const length = isProblems ? overview.problemCount : overview[LISTS[list]].length;
  const hasNoAgent = list === 'agent' && overview.agents.every(({ name }) => name === NONE);
  if (length === 0 || (hasNoAgent && !isAlone)) return [];
  const shown = isProblems && !isAlone ? PROBLEMS_SHOWN : limit;
  const more = `and ${formatCount(length - shown)} more (see ${isProblems && !isAlone ? '--by problem' : '--limit'})`;
  return [formatRows(list, overview, shown) + (length > shown ? `\n${dim(more)}` : '')];
}

function formatTotal(overview: Overview, scope: Scope): string {
  const { total, failures, isOnlyListed } = overview;
  if (isOnlyListed) return 'Nothing is counted under these names, but stored requests match: see `callsieve logs`.';
  if (total.requests === 0) return 'No counted request matches.';
  const { faultRate, fixRate } = ratesOf(total);
  const fixed = fixRate ? `${bold(atMost(total) + percent(fixRate.rate))} of those ended in a call` : 'Of those';
  return [
    `${plural(total.requests, 'request')} from ${describePeriod(overview)}`,
    describeWidening(overview, scope),
    describeFailures(failures).join('; '),
    faultRate &&
      `${bold(percent(faultRate.rate))} of first attempts had a fault (95% interval ${describeInterval(faultRate)})`,
    total.faulty > 0 && `${fixed}: ${describeRemedies(total).join('; ')}`,
    total.suspected > 0 && `${plural(total.suspected, 'first attempt')} broke nothing, but had a suspicion`,
  ]
    .filter(Boolean)
    .join('\n');
}

export function formatStats(overview: Overview, scope: Scope, by: List | undefined, limit: number): string {
  const lists = by ? [by] : (Object.keys(LISTS) as List[]);
  const parts = lists.flatMap((list) => formatList(list, overview, limit, by !== undefined));
  return [formatTotal(overview, scope), ...parts].join('\n\n');
}

import { describeFault, type FaultCode } from '../core/fault.ts';
import { addCounts, type Counts, noCounts, TRAFFIC_MEASURES } from './counts.ts';
import type { Queries } from './database.ts';
import type { Scope } from './filter.ts';
import { UNDECLARED } from './names.ts';
import {
  type FailureCounts,
  type InventedName,
  readFailures,
  readInventedNames,
  readStrategies,
  type StrategyCounts,
} from './overview-lists.ts';
import { choosePeriod, type Period } from './period.ts';
import { listRequests, matchingFaultsFirst, readSummary } from './requests.ts';
import { type Column, type Group, type SumOptions, sumBy } from './sums.ts';
import { readTables } from './tables.ts';

export type NamedCounts = Counts & { name: string };

/** One way in which one model gets one tool wrong. Its rate is a share of that model's replies that called the tool. */
export interface FaultPattern extends Counts {
  model: string;
  /** This is empty if the fault has no tool, as `path` is if it has no path. */
  tool: string;
  code: FaultCode;
  path: string;
  /** The latest request with this fault, if it is still stored. */
  example?: { requestId: string; message: string };
}

/** Each list is sorted with the most frequent first. */
export interface Overview extends Period {
  total: Counts;
  /** The buckets that had requests, oldest first. */
  series: (Counts & { bucket: number })[];
  problems: FaultPattern[];
  /** How many problems there are, listed or not. */
  problemCount: number;
  models: NamedCounts[];
  labels: NamedCounts[];
  agents: NamedCounts[];
  tools: NamedCounts[];
  faults: NamedCounts[];
  suspicions: NamedCounts[];
  strategies: StrategyCounts[];
  failures: FailureCounts[];
  invented: InventedName[];
  /**
   * Nothing is counted under these names, but stored requests match. An invented tool counts as `(undeclared)`, a name
   * past the limits as `(other)`, and a retry's calls not at all.
   */
  isOnlyListed: boolean;
}

const PROBLEMS = 30;

const countsOf = (group: Counts): Counts => addCounts(noCounts(), group);

/**
 * A fault's own rows count only the requests that had it. To give a rate, they are combined with the traffic counts of
 * a wider sample.
 */
const withTraffic = (sample: Counts | undefined, faults: Counts | undefined): Counts => ({
  ...countsOf(faults ?? noCounts()),
  ...(sample && Object.fromEntries(TRAFFIC_MEASURES.map((measure) => [measure, sample[measure]]))),
});

/** The rows by tool are the most numerous, so they are read only once and summed again here. */
function overAllModels(groups: Group[]): Group[] {
  const byTool = new Map<string, Group>();
  for (const group of groups) {
    const sum = byTool.get(group.tool);
    if (sum) addCounts(sum, group);
    else byTool.set(group.tool, { ...group });
  }
  return [...byTool.values()].sort((a, b) => b.requests - a.requests);
}

async function exampleOf(queries: Queries, { latest, tool, code, path }: Group): Promise<FaultPattern['example']> {
  const { requestId = '', faults = [] } = (await readSummary(queries, latest)) ?? {};
  const [fault] = matchingFaultsFirst(faults, { tool, fault: code, path });
  if (!fault) return undefined;
  // Invented tools are all grouped as `(undeclared)`, so the example's message has to give the name.
  const lacksName = fault.undeclared && !fault.message.includes(fault.tool ?? '');
  return { requestId, message: lacksName ? describeFault(fault) : fault.message };
}

export async function readOverview(
  queries: Queries,
  scope: Scope,
  now = Date.now(),
  problemLimit = PROBLEMS,
): Promise<Overview> {
  const tables = await readTables(queries);
  const period = await choosePeriod(queries, tables, scope, now);
  const source = { queries, tables, period };
  const faultSums = (columns: Column[], options?: SumOptions) => sumBy(source, scope, columns, options);
  const samples = (columns: Column[]) => sumBy(source, { ...scope, fault: undefined }, columns);
  const calls = await samples(['model', 'tool']);

  async function breakDown(column: Column): Promise<[key: string | number, counts: Counts][]> {
    const all = column === 'tool' ? overAllModels(calls) : await samples([column]);
    const faultsByKey = new Map((scope.fault ? await faultSums([column]) : all).map((group) => [group[column], group]));
    return all.map((sample) => [sample[column], withTraffic(sample, faultsByKey.get(sample[column]))]);
  }
  const named = async (column: Column): Promise<NamedCounts[]> =>
    (await breakDown(column))
      .map(([name, counts]) => ({ name: String(name), ...counts }))
      .sort((a, b) => b.faulty - a.faulty);

  const [worst, tools, models, labels, agents, codes, buckets, strategies, invented] = await Promise.all([
    faultSums(['model', 'tool', 'code', 'path'], { limit: problemLimit, isFaultyOnly: true }),
    named('tool'),
    named('model'),
    named('label'),
    named('agent'),
    faultSums(['code']),
    breakDown('bucket'),
    readStrategies(source, scope),
    readInventedNames(source, scope),
  ]);
  const series = buckets.map(([bucket, counts]) => ({ bucket: Number(bucket), ...counts }));
  series.sort((a, b) => a.bucket - b.bucket);
  const total = series.reduce(addCounts, noCounts());
  const findings = codes.map((group) => ({ name: group.code, ...withTraffic(total, group) }));

  async function toPattern(group: Group): Promise<FaultPattern> {
    const { model, tool, code, path } = group;
    const sample =
      tool === '' || tool === UNDECLARED
        ? models.find(({ name }) => name === model)
        : calls.find((called) => called.model === model && called.tool === tool);
    return { model, tool, code, path, ...withTraffic(sample, group), example: await exampleOf(queries, group) };
  }
  const isListed = async () => (await listRequests(queries, { ...scope, limit: 1 })).requests.length > 0;
  return {
    ...period,
    total,
    series,
    problems: await Promise.all(worst.map(toPattern)),
    problemCount: worst[0]?.groups ?? 0,
    models,
    labels,
    agents,
    tools,
    faults: findings.filter(({ faulty }) => faulty > 0),
    suspicions: findings.filter(({ suspected }) => suspected > 0).sort((a, b) => b.suspected - a.suspected),
    strategies,
    failures: await readFailures(source, scope, total),
    invented,
    isOnlyListed: total.requests === 0 && (await isListed()),
  };
}

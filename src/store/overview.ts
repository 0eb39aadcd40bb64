import sql, { raw } from 'sql-template-tag';
import { describeFault, type FaultCode } from '../core/fault.ts';
import { addCounts, type Counts, MEASURES, noCounts, TRAFFIC_MEASURES } from './counts.ts';
import type { Queries } from './database.ts';
import { matching, type Scope, storedNames } from './filter.ts';
import { readState } from './format.ts';
import { UNDECLARED } from './names.ts';
import { choosePeriod, type Period } from './period.ts';
import type { RequestSummary } from './record.ts';
import type { CountLevel } from './request-counter.ts';
import { matchingFaultsFirst } from './requests.ts';
import { EVERY_LABEL } from './write.ts';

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

/** Each list is sorted with the most faults first. */
export interface Overview extends Period {
  total: Counts;
  /** The buckets that had requests, oldest first. */
  series: (Counts & { bucket: number })[];
  problems: FaultPattern[];
  models: NamedCounts[];
  labels: NamedCounts[];
  tools: NamedCounts[];
  faults: NamedCounts[];
}

type Group = Counts & Omit<FaultPattern, 'example'> & { bucket: number; label: string; latest: number };
type Column = 'bucket' | 'model' | 'label' | 'tool' | 'code' | 'path';

const PROBLEMS = 30;
const SUMS = raw(MEASURES.map((measure) => `sum("${measure}") as "${measure}"`).join(', '));

function levelOf(uses: (column: Column) => boolean): CountLevel {
  if (uses('path')) return 'argument';
  if (uses('code')) return uses('tool') ? 'tool_code' : 'code';
  return uses('tool') ? 'tool' : 'request';
}

function sumBy(queries: Queries, period: Period, scope: Scope, columns: Column[], limit = 10_000): Promise<Group[]> {
  const names: Partial<Record<Column, string>> = storedNames(scope);
  const level = levelOf((column) => columns.includes(column) || Boolean(names[column]));
  const labels = names.label || columns.includes('label') ? sql`label > ${EVERY_LABEL}` : sql`label = ${EVERY_LABEL}`;
  const wanted = matching(
    { ...names, level },
    sql`span = ${period.span} and ${labels} and bucket >= ${period.since} and bucket < ${period.until}`,
  );
  const groups = raw(columns.join(', '));
  return queries.all<Group>(sql`
    select ${groups}, max(latest) as latest, ${SUMS} from callsieve_counts where ${wanted}
    group by ${groups} order by faulty desc, requests desc, ${groups} limit ${limit}`);
}

const countsOf = (group: Counts): Counts => addCounts(noCounts(), group);

/**
 * A fault's own rows count only the requests that had it. To give a rate, they are combined with the traffic counts of
 * a wider sample.
 */
const withTraffic = (sample: Counts | undefined, faults: Counts | undefined): Counts => ({
  ...countsOf(faults ?? noCounts()),
  ...(sample && Object.fromEntries(TRAFFIC_MEASURES.map((measure) => [measure, sample[measure]]))),
});

async function exampleOf(queries: Queries, { latest, tool, code, path }: Group): Promise<FaultPattern['example']> {
  const [row] = await queries.all<{ summary: string }>(
    sql`select summary from callsieve_requests where position = ${latest}`,
  );
  if (!row) return undefined;
  const { requestId, faults }: RequestSummary = JSON.parse(row.summary);
  const [fault] = matchingFaultsFirst(faults, { tool, fault: code, path });
  if (!fault) return undefined;
  // Invented tools are all grouped as `(undeclared)`, so the example's message has to give the name.
  const lacksName = fault.undeclared && !fault.message.includes(fault.tool ?? '');
  return { requestId, message: lacksName ? describeFault(fault) : fault.message };
}

export async function readOverview(queries: Queries, scope: Scope, now = Date.now()): Promise<Overview> {
  await readState(queries);
  const period = await choosePeriod(queries, scope, now);
  const faultSums = (columns: Column[], limit?: number) => sumBy(queries, period, scope, columns, limit);
  const samples = (columns: Column[]) => sumBy(queries, period, { ...scope, fault: undefined }, columns);

  async function breakDown(column: Column): Promise<[key: string | number, counts: Counts][]> {
    const all = await samples([column]);
    const faultsByKey = new Map((scope.fault ? await faultSums([column]) : all).map((group) => [group[column], group]));
    return all.map((sample) => [sample[column], withTraffic(sample, faultsByKey.get(sample[column]))]);
  }
  const named = async (column: Column): Promise<NamedCounts[]> =>
    (await breakDown(column))
      .map(([name, counts]) => ({ name: String(name), ...counts }))
      .sort((a, b) => b.faulty - a.faulty);

  const [worst, calls, tools, models, labels, codes, buckets] = await Promise.all([
    faultSums(['model', 'tool', 'code', 'path'], PROBLEMS),
    samples(['model', 'tool']),
    named('tool'),
    named('model'),
    named('label'),
    faultSums(['code']),
    breakDown('bucket'),
  ]);
  const series = buckets.map(([bucket, counts]) => ({ bucket: Number(bucket), ...counts }));
  series.sort((a, b) => a.bucket - b.bucket);
  const total = series.reduce(addCounts, noCounts());
  const faults = codes.map((group) => ({ name: group.code, ...withTraffic(total, group) }));

  async function toPattern(group: Group): Promise<FaultPattern> {
    const { model, tool, code, path } = group;
    const sample =
      tool === '' || tool === UNDECLARED
        ? models.find(({ name }) => name === model)
        : calls.find((called) => called.model === model && called.tool === tool);
    return { model, tool, code, path, ...withTraffic(sample, group), example: await exampleOf(queries, group) };
  }
  const problems = await Promise.all(worst.map(toPattern));
  return { ...period, total, series, problems, models, labels, tools, faults };
}

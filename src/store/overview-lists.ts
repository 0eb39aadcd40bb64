// The overview's lists that are not fault rates: strategies, failures and invented names.
import sql from 'sql-template-tag';
import type { Counts } from './counts.ts';
import { matching, type Scope, storedNames } from './filter.ts';
import { UNDECLARED } from './names.ts';
import { readSummary } from './requests.ts';
import { type Source, sumBy } from './sums.ts';

/** How one strategy did with first attempts that had a fault or a suspicion. */
export interface StrategyCounts {
  name: string;
  /** The requests in which it ran. The next two count those in which the client got its attempt. */
  tried: number;
  calls: number;
  answers: number;
}

export interface FailureCounts {
  /** Such as `upstream_429` or `client_left`. It is absent for requests that format version 1 counted. */
  error?: string;
  requests: number;
  /** The latest such request, if it is stored. */
  example?: { requestId: string; cause?: string };
}

export interface InventedName {
  name: string;
  /** The stored requests in which any attempt called it. */
  requests: number;
}

const INVENTED_NAMES = 30;

export async function readStrategies(source: Source, scope: Scope): Promise<StrategyCounts[]> {
  const byName = new Map<string, StrategyCounts>();
  for (const group of await sumBy(source, scope, ['strategies'])) {
    const names = group.strategies.split(' ').filter(Boolean);
    for (const name of names) {
      const counts = byName.get(name) ?? { name, tried: 0, calls: 0, answers: 0 };
      byName.set(name, counts);
      counts.tried += group.requests;
      if (name !== names.at(-1)) continue;
      const answers = group.retriedToAnswer + group.repairedToAnswer;
      counts.calls += group.repaired + group.retried - answers - group.retriedToEmpty + group.suspectedToCall;
      counts.answers += answers + group.suspectedToAnswer;
    }
  }
  return [...byName.values()].sort((a, b) => b.tried - a.tried);
}

/** A failure has no tool or fault, so a scope that names one has none. */
export async function readFailures(source: Source, scope: Scope, total: Counts): Promise<FailureCounts[]> {
  if (scope.tool || scope.fault) return [];
  const failures: FailureCounts[] = [];
  for (const { code, requests, latest } of await sumBy(source, scope, ['code'], { level: 'failure' })) {
    const summary = await readSummary(source.queries, latest);
    failures.push({
      error: code,
      requests,
      example: summary && { requestId: summary.requestId, cause: summary.cause },
    });
  }
  const unexplained = failures.reduce((left, { requests }) => left - requests, total.failed);
  return unexplained > 0 ? [...failures, { requests: unexplained }] : failures;
}

/** The counts group all invented names as one, so these come from the stored requests. */
export async function readInventedNames({ queries, tables, period }: Source, scope: Scope): Promise<InventedName[]> {
  const { tool, ...names } = storedNames(scope);
  // The code is written out, because a database uses a partial index only for a constant.
  const wanted = matching(
    { ...names, tool: tool === UNDECLARED ? undefined : tool },
    sql`code = 'unknown_tool' and tool <> ${UNDECLARED} and at >= ${period.since} and at < ${period.until}`,
  );
  return queries.all<InventedName>(sql`
    select tool as name, count(*) as requests from ${tables.faults} where ${wanted}
    group by tool order by requests desc, tool limit ${INVENTED_NAMES}`);
}

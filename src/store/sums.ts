import sql, { empty, join, raw } from 'sql-template-tag';
import type { FaultCode } from '../core/fault.ts';
import { type Counts, MEASURES } from './counts.ts';
import type { Queries } from './database.ts';
import { matching, type Scope, storedNames } from './filter.ts';
import { inLongestBuckets, type Period } from './period.ts';
import type { CountLevel } from './request-counter.ts';
import type { Tables } from './tables.ts';
import { EVERY_LABEL } from './write.ts';

/** Where counts are read from, and for what time. */
export interface Source {
  queries: Queries;
  tables: Tables;
  period: Period;
}

/** It has only the columns that it was grouped by. */
export interface Group extends Counts {
  bucket: number;
  model: string;
  label: string;
  agent: string;
  strategies: string;
  tool: string;
  code: FaultCode;
  path: string;
  /** The position of the latest stored request that it counts. */
  latest: number;
  /** How many groups there are, those past the limit included. */
  groups: number;
}

export type Column = Exclude<keyof Group, keyof Counts | 'latest' | 'groups'>;

export interface SumOptions {
  limit?: number;
  /** Without it, the level follows from the columns and the scope. */
  level?: CountLevel;
  isFaultyOnly?: boolean;
}

const SUMS = raw(MEASURES.map((measure) => `sum("${measure}") as "${measure}"`).join(', '));

function levelOf(uses: (column: Column) => boolean): CountLevel {
  if (uses('path')) return 'argument';
  if (uses('code')) return uses('tool') ? 'tool_code' : 'code';
  return uses('tool') ? 'tool' : 'request';
}

/** Sums the counts within the scope, grouped by `columns`, with the most faults first. */
export function sumBy(
  { queries, tables, period }: Source,
  scope: Scope,
  columns: Column[],
  { limit = Number.MAX_SAFE_INTEGER, level, isFaultyOnly }: SumOptions = {},
): Promise<Group[]> {
  const names: Partial<Record<Column, string>> = storedNames(scope);
  const labels = names.label || columns.includes('label') ? sql`label > ${EVERY_LABEL}` : sql`label = ${EVERY_LABEL}`;
  const wanted = matching(
    { ...names, level: level ?? levelOf((column) => columns.includes(column) || Boolean(names[column])) },
    sql`${labels} ${isFaultyOnly ? sql`and faulty > 0` : empty}`,
  );
  const parts = (columns.includes('bucket') ? [period] : inLongestBuckets(period)).map(
    ({ span, since, until }) =>
      sql`select * from ${tables.counts} where ${wanted} and span = ${span} and bucket >= ${since} and bucket < ${until}`,
  );
  const keys = raw(columns.join(', '));
  return queries.all<Group>(sql`
    select ${keys}, max(latest) as latest, count(*) over () as "groups", ${SUMS}
    from (${join(parts, ' union all ')}) as parts
    group by ${keys} order by faulty desc, requests desc, ${keys} limit ${limit}`);
}

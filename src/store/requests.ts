import sql, { raw } from 'sql-template-tag';
import { parseExact } from '../util/json/exact.ts';
import type { Queries } from './database.ts';
import { type Filter, matching, storedNames } from './filter.ts';
import { readState } from './format.ts';
import { storedName } from './names.ts';
import { type ListedFault, type RequestSummary, type StoredRequest, toolNames } from './record.ts';
import { readTables } from './tables.ts';

export type ListedRequest = RequestSummary & { position: number };

/** If `after` is given, the oldest requests come first. Otherwise the newest do. */
export interface ListQuery extends Filter {
  before?: number;
  after?: number;
  limit: number;
}

export interface RequestListPage {
  requests: ListedRequest[];
  /** Pass this as `after` to get exactly the requests that come after this page. */
  next: number;
}

const SCHEMA_FIELDS = ['schema', 'pinnedSchema'] as const;

/** The faults that the filter asks for come first, since a list may show only one. */
export function matchingFaultsFirst(faults: ListedFault[], filter: Filter): ListedFault[] {
  const { tool, code, path } = storedNames(filter);
  const isAsked = (fault: ListedFault) =>
    (!tool || toolNames(fault).includes(tool)) && (!code || fault.code === code) && (!path || fault.path === path);
  return faults.toSorted((a, b) => Number(isAsked(b)) - Number(isAsked(a)));
}

/** The faults table is narrow and is indexed only by position, so that any mix of filters costs one quick scan. */
export async function listRequests(queries: Queries, query: ListQuery): Promise<RequestListPage> {
  const { position: head, faults } = await readTables(queries);
  const { after, before = head + 1, since, until, limit } = query;
  const order = raw(after === undefined ? 'desc' : 'asc');
  const wanted = matching(
    storedNames(query),
    ...(since === undefined ? [] : [sql`at >= ${since}`]),
    ...(until === undefined ? [] : [sql`at < ${until}`]),
    sql`position > ${after ?? 0} and position < ${Math.min(before, head + 1)}`,
  );
  const rows = await queries.all<{ position: number; summary: string }>(sql`
    select position, summary from callsieve_requests
    where position in (
      select distinct position from ${faults} where ${wanted} order by position ${order} limit ${limit})
    order by position ${order}`);
  const requests = rows.map(({ position, summary: json }) => {
    const summary: RequestSummary = JSON.parse(json);
    return { ...summary, faults: matchingFaultsFirst(summary.faults, query), position };
  });
  const lastOfFull = after === undefined ? undefined : requests[limit - 1];
  return { requests, next: lastOfFull?.position ?? head };
}

export async function readSummary(queries: Queries, position: number): Promise<RequestSummary | undefined> {
  const [row] = await queries.all<{ summary: string }>(
    sql`select summary from callsieve_requests where position = ${position}`,
  );
  return row && JSON.parse(row.summary);
}

/** Reads a whole request and puts its schemas back in place. Returns undefined if retention has deleted it. */
export async function readRequest(queries: Queries, position: number): Promise<StoredRequest | undefined> {
  const [row] = await queries.all<{ event: string }>(
    sql`select event from callsieve_requests where position = ${position}`,
  );
  if (!row) return undefined;
  const request: StoredRequest = JSON.parse(row.event);
  const calls = request.attempts.flatMap(({ calls, repair }) => [...calls, ...(repair?.calls ?? [])]);
  for (const hash of new Set(calls.flatMap((call) => SCHEMA_FIELDS.flatMap((field) => call[field] ?? [])))) {
    const [found] = await queries.all<{ schema: string }>(
      sql`select schema from callsieve_schemas where hash = ${hash}`,
    );
    const schema: unknown = found && parseExact(found.schema);
    for (const call of calls) for (const field of SCHEMA_FIELDS) if (call[field] === hash) call[field] = schema;
  }
  return request;
}

/** Finds the request with this id, or else up to two whose ids begin with it. */
export async function findRequests(queries: Queries, id: string): Promise<StoredRequest[]> {
  await readState(queries);
  const start = storedName(id);
  const rows = await queries.all<{ id: string; position: number }>(sql`
    select id, position from callsieve_requests where id >= ${start} and id < ${`${start}~`} order by id limit 2`);
  const meant = rows[0]?.id === start ? rows.slice(0, 1) : rows;
  const requests = await Promise.all(meant.map(({ position }) => readRequest(queries, position)));
  return requests.filter((request) => request !== undefined);
}

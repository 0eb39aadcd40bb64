import sql from 'sql-template-tag';
import { bucketOf, oldestBucketKept, SPANS } from './buckets.ts';
import { addCounts, type Counts, MEASURES } from './counts.ts';
import type { Database, Row, Transaction } from './database.ts';
import { migrate } from './format.ts';
import { NONE } from './names.ts';
import { type RequestSummary, toolNames } from './record.ts';
import type { CountRow } from './request-counter.ts';
import type { Batch } from './write-buffer.ts';

/**
 * The label of the rows that hold the sum over all labels. They spare most queries from reading a row for each label.
 */
export const EVERY_LABEL = '';

const ADD_COUNTS = `on conflict (span, level, label, bucket, model, agent, strategies, tool, code, path) do update set
  latest = case when excluded.latest > 0 then excluded.latest else callsieve_counts.latest end,
  ${MEASURES.map((measure) => `"${measure}" = callsieve_counts."${measure}" + excluded."${measure}"`).join(', ')}`;

function toTableRows(countRows: CountRow[], positions: Map<string, number>, now: number): Row[] {
  const rows = new Map<string, Row & Counts & { latest: number }>();
  for (const { minute, label: own, counts, latest: id, ...names } of countRows) {
    const joined = Object.values(names).join('\0');
    const latest = positions.get(id) ?? 0;
    for (const span of SPANS) {
      const bucket = bucketOf(minute, span);
      if (bucket < oldestBucketKept(span, now)) continue;
      for (const label of [own, EVERY_LABEL]) {
        const key = `${span}\0${label}\0${bucket}\0${joined}`;
        const row = rows.get(key);
        if (row) Object.assign(addCounts(row, counts), { latest: Math.max(row.latest, latest) });
        else rows.set(key, { span, label, bucket, ...names, latest, ...counts });
      }
    }
  }
  return [...rows.values()];
}

/** Lists search these rows. A request that failed with no finding gets one with an empty code, so that it is listed. */
function toFaultRows(summary: RequestSummary, position: number): Row[] {
  const { at, outcome, ending = '', model, label = NONE, agent = NONE, conversation = '' } = summary;
  const findings = [...summary.faults, ...(summary.suspicions ?? [])].flatMap((finding) =>
    toolNames(finding).map((tool) => ({ code: finding.code, tool, path: finding.path ?? '' })),
  );
  const request = { position, at, outcome, ending, model, label, agent, conversation };
  const rows = findings.length > 0 ? findings : [{ code: '', tool: '', path: '' }];
  return rows.map((finding, number) => ({ ...request, number, ...finding }));
}

/**
 * Records the batch as written, or returns false if it already was. A commit can succeed although its confirmation is
 * lost, and then the same batch is sent again.
 */
async function claim(transaction: Transaction, { writer, number }: Batch, now: number): Promise<boolean> {
  const done = await transaction.all(
    sql`select 1 from callsieve_writers where writer = ${writer} and batch >= ${number}`,
  );
  if (done.length > 0) return false;
  const replace = 'on conflict (writer) do update set batch = excluded.batch, at = excluded.at';
  await transaction.insert('callsieve_writers', [{ writer, batch: number, at: now }], replace);
  return true;
}

/** Writes the whole batch or none of it, and at most once. Returns the store's new position. */
export function writeBatch(database: Database, batch: Batch, now = Date.now()): Promise<number> {
  return database.write(async (transaction) => {
    let { position } = await migrate(transaction);
    if (!(await claim(transaction, batch, now))) return position;

    const requests: Row[] = [];
    const faults: Row[] = [];
    const positions = new Map<string, number>();
    for (const record of batch.records) {
      const { requestId: id, at } = record.summary;
      const summary = JSON.stringify(record.summary);
      position += summary.length + record.json.length;
      positions.set(id, position);
      requests.push({ position, id, at, summary, event: record.json });
      faults.push(...toFaultRows(record.summary, position));
    }

    const schemas = batch.schemas.map(({ hash, json }) => ({ hash, position, schema: json }));
    await transaction.insert(
      'callsieve_schemas',
      schemas,
      'on conflict (hash) do update set position = excluded.position',
    );
    await transaction.insert('callsieve_requests', requests);
    await transaction.insert('callsieve_faults', faults);
    await transaction.insert('callsieve_counts', toTableRows(batch.countRows, positions, now), ADD_COUNTS);
    if (requests.length > 0) await transaction.run(sql`update callsieve_store set position = ${position}`);
    return position;
  });
}

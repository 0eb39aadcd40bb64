import sql from 'sql-template-tag';
import { addCounts, type Counts, MEASURES } from './counts.ts';
import type { Database, Row, Transaction } from './database.ts';
import { migrate } from './format.ts';
import { NONE } from './names.ts';
import type { Batch } from './pending.ts';
import { toolNames } from './record.ts';
import { bucketOf, horizon, SPANS } from './spans.ts';
import type { Cell } from './tally.ts';

/** The label of the rows that sum all labels, which spare most queries from reading one row for each. */
export const EVERY_LABEL = '';

const ADD_COUNTS = `on conflict (span, level, label, bucket, model, tool, code, path) do update set
  latest = case when excluded.latest > 0 then excluded.latest else callsieve_counts.latest end,
  ${MEASURES.map((measure) => `"${measure}" = callsieve_counts."${measure}" + excluded."${measure}"`).join(', ')}`;

function countRows(cells: Cell[], positions: Map<string, number>, now: number): Row[] {
  const rows = new Map<string, Row & Counts & { latest: number }>();
  for (const { level, minute, label: own, model, tool, code, path, counts, latest: id } of cells) {
    const latest = positions.get(id) ?? 0;
    for (const span of SPANS) {
      const bucket = bucketOf(minute, span);
      if (bucket < horizon(span, now)) continue;
      for (const label of [own, EVERY_LABEL]) {
        const key = [span, level, label, bucket, model, tool, code, path].join('\0');
        const row = rows.get(key);
        if (row) Object.assign(addCounts(row, counts), { latest: Math.max(row.latest, latest) });
        else rows.set(key, { span, level, label, bucket, model, tool, code, path, latest, ...counts });
      }
    }
  }
  return [...rows.values()];
}

/** A commit can succeed although its answer is lost, and then the same batch comes again. */
async function claim(transaction: Transaction, { writer, number }: Batch, now: number): Promise<boolean> {
  const done = await transaction.all(
    sql`select 1 from callsieve_writers where writer = ${writer} and batch >= ${number}`,
  );
  if (done.length > 0) return false;
  const replace = 'on conflict (writer) do update set batch = excluded.batch, at = excluded.at';
  await transaction.insert('callsieve_writers', [{ writer, batch: number, at: now }], replace);
  return true;
}

/** Writes all of the batch or none, at most once. Gives the store's position afterwards. */
export function writeBatch(database: Database, batch: Batch, now = Date.now()): Promise<number> {
  return database.write(async (transaction) => {
    let { position } = await migrate(transaction);
    if (!(await claim(transaction, batch, now))) return position;

    const requests: Row[] = [];
    const faults: Row[] = [];
    const positions = new Map<string, number>();
    for (const record of batch.records) {
      const { requestId: id, at, outcome, model, label = NONE } = record.summary;
      const summary = JSON.stringify(record.summary);
      position += summary.length + record.json.length;
      positions.set(id, position);
      requests.push({ position, id, at, summary, event: record.json });
      for (const fault of record.summary.faults) {
        const { code, path } = fault;
        for (const tool of toolNames(fault))
          faults.push({ position, number: faults.length, at, outcome, code, tool, model, label, path: path ?? '' });
      }
    }

    const schemas = batch.schemas.map(({ hash, json }) => ({ hash, position, schema: json }));
    await transaction.insert(
      'callsieve_schemas',
      schemas,
      'on conflict (hash) do update set position = excluded.position',
    );
    await transaction.insert('callsieve_requests', requests);
    await transaction.insert('callsieve_faults', faults);
    await transaction.insert('callsieve_counts', countRows(batch.cells, positions, now), ADD_COUNTS);
    if (requests.length > 0) await transaction.run(sql`update callsieve_store set position = ${position}`);
    return position;
  });
}

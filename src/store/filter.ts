import sql, { join, raw, type Sql } from 'sql-template-tag';
import type { Outcome } from '../core/events.ts';
import type { FaultCode } from '../core/fault.ts';
import { storedName, storedPath } from './names.ts';

/** What counts can be narrowed by. Times are milliseconds since the epoch; `until` is not included. */
export interface Scope {
  model?: string;
  label?: string;
  tool?: string;
  fault?: FaultCode;
  since?: number;
  until?: number;
}

/** What a list of requests can be narrowed by. */
export interface Filter extends Scope {
  path?: string;
  outcome?: Outcome;
}

/** The filter's names as they are stored, by column. */
export const storedNames = ({ model, label, tool, fault, path, outcome }: Filter) => ({
  outcome,
  code: fault,
  tool: tool && storedName(tool),
  model: model && storedName(model),
  label: label && storedName(label),
  path: path && storedPath(path),
});

/** A condition: all of `conditions` hold, and each column that has a value equals it. */
export function matching(columns: Record<string, string | undefined>, ...conditions: Sql[]): Sql {
  const equalities = Object.entries(columns).flatMap(([column, value]) =>
    value ? sql`${raw(column)} = ${value}` : [],
  );
  return join([...equalities, ...conditions], ' and ');
}

import sql, { join, raw, type Sql } from 'sql-template-tag';
import type { Ending, Outcome } from '../core/events.ts';
import type { FaultCode } from '../core/fault.ts';
import { storedName, storedPath } from './names.ts';

/** The filters that apply to counts. Times are milliseconds since the epoch, and `until` is exclusive. */
export interface Scope {
  model?: string;
  label?: string;
  agent?: string;
  tool?: string;
  fault?: FaultCode;
  since?: number;
  until?: number;
}

/** The filters that apply to a list of requests. */
export interface Filter extends Scope {
  path?: string;
  outcome?: Outcome;
  ending?: Ending;
  conversation?: string;
}

/** The filter's values in their stored form, keyed by column. */
export const storedNames = ({ model, label, agent, conversation, tool, fault, path, outcome, ending }: Filter) => ({
  outcome,
  ending,
  code: fault,
  tool: tool && storedName(tool),
  model: model && storedName(model),
  label: label && storedName(label),
  agent: agent && storedName(agent),
  conversation: conversation && storedName(conversation),
  path: path && storedPath(path),
});

/**
 * Builds an SQL condition that requires all of `conditions`, and that each column equals its value where one is given.
 */
export function matching(columns: Record<string, string | undefined>, ...conditions: Sql[]): Sql {
  const equalities = Object.entries(columns).flatMap(([column, value]) =>
    value ? sql`${raw(column)} = ${value}` : [],
  );
  return join([...equalities, ...conditions], ' and ');
}

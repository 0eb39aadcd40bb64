import { raw, type Sql } from 'sql-template-tag';
import type { Queries } from './database.ts';
import { readState, VERSION_1_AS_2 } from './format.ts';

/** What to select from, for the tables whose columns depend on the store's version. */
export interface Tables {
  counts: Sql;
  faults: Sql;
}

const CURRENT: Tables = { counts: raw('callsieve_counts'), faults: raw('callsieve_faults') };

const VERSION_1: Tables = {
  counts: raw(`(select ${VERSION_1_AS_2.counts} from callsieve_counts) as counts`),
  faults: raw(`(select ${VERSION_1_AS_2.faults} from callsieve_faults) as faults`),
};

/** Only a proxy migrates a store, so `logs` and `stats` read an older one as the migration would leave it. */
export async function readTables(queries: Queries): Promise<Tables & { position: number }> {
  const { version, position } = await readState(queries);
  return { ...(version === 1 ? VERSION_1 : CURRENT), position };
}

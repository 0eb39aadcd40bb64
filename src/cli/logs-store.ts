// What the commands that read the store share: how it is found, and the flags that narrow it.

import { existsSync } from 'node:fs';
import type { Command } from 'commander';
import { loadStoreSettings } from '../config/load.ts';
import type { FilterText } from '../inspector/read-filter.ts';
import { type Database, describeLocation, errorMessage, isPostgres, type Queries } from '../store/database.ts';
import { readState } from '../store/format.ts';
import { openDatabase } from '../store/open-database.ts';
import { InputError } from '../util/input-error.ts';
import { stringifyExact } from '../util/json/exact.ts';
import { printable } from '../util/text/printable.ts';
import { CONFIG_FLAG, STORE_FLAG } from './setting-flags.ts';

export interface StoreFlags extends FilterText {
  config?: string;
  store?: string | false;
  json?: boolean;
}

export const withStoreFlags = (command: Command): Command => command.addOption(STORE_FLAG).addOption(CONFIG_FLAG);

export const withScopeFlags = (command: Command): Command =>
  command
    .option('--tool <name>', 'only this tool')
    .option('--model <name>', 'only this model')
    .option('--label <label>', 'only requests with this x-callsieve-label')
    .option('--agent <name>', 'only requests from this coding agent')
    .option('--fault <code>', 'only this fault or suspicion, such as wrong_type')
    .option('--since <time>', 'from this time ago (15m, 2h, 7d) or date (yesterday, 2030-01-31T14:00)')
    .option('--until <time>', 'up to this time ago or date');

/** JSON.stringify leaves some characters as they are that a terminal would obey. */
export const jsonLine = (value: unknown): string => printable(stringifyExact(value));

/**
 * Opens the store that the proxy would write to, calls `use` with it, and closes it. The store is never created or
 * changed.
 */
export async function readStore(
  { config, store }: StoreFlags,
  use: (queries: Queries) => Promise<void>,
): Promise<void> {
  const { store: location } = await loadStoreSettings({ config, store });
  if (!location) throw new InputError('nothing is kept, because `store` is false');
  const where = describeLocation(location);
  const missing = new InputError(
    `there is no store at ${where}. The proxy creates it when it starts; if it runs with --store or --config, give the same here.`,
  );
  if (!isPostgres(location) && !existsSync(location)) throw missing;

  let database: Database | undefined;
  try {
    database = await openDatabase(location, 'read');
    if ((await readState(database)).version === 0) throw missing;
    await use(database);
  } catch (error) {
    throw error instanceof InputError
      ? error
      : new InputError(`cannot read the store at ${where}: ${errorMessage(error)}`);
  } finally {
    await database?.close();
  }
}

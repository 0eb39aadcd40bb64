import { Command, Option } from 'commander';
import { ratesOf } from '../inspector/rates.ts';
import { readFilter, readWhole } from '../inspector/read-filter.ts';
import { type Overview, readOverview } from '../store/overview.ts';
import { jsonLine, readStore, type StoreFlags, withScopeFlags, withStoreFlags } from './logs-store.ts';
import { formatStats, LISTS, type List } from './stats-format.ts';

type Flags = StoreFlags & { by?: List; limit: string };

function toJson(overview: Overview, by: List | undefined): object {
  const { since, until, total } = overview;
  const withRates = (row: Overview[(typeof LISTS)[List]][number] | Overview['total']) =>
    'faulty' in row ? { ...row, ...ratesOf(row) } : row;
  const lists = by ? [LISTS[by]] : Object.values(LISTS);
  return {
    since,
    until,
    total: withRates(total),
    ...Object.fromEntries(lists.map((list) => [list, overview[list].map(withRates)])),
  };
}

export const command = withScopeFlags(withStoreFlags(new Command('stats')))
  .description('show how often first attempts have faults, which ones, and what retries fix and cost')
  .addOption(new Option('--by <group>', 'only this table').choices(Object.keys(LISTS)))
  .option('-n, --limit <number>', 'rows in each table', '10')
  .option('--json', 'print every row, as JSON')
  .action((flags: Flags) => {
    const scope = readFilter(flags);
    const limit = readWhole('limit', flags.limit, 1);
    return readStore(flags, async (queries) => {
      const problemLimit = flags.json ? Number.MAX_SAFE_INTEGER : flags.by && limit;
      const overview = await readOverview(queries, scope, Date.now(), problemLimit);
      console.log(flags.json ? jsonLine(toJson(overview, flags.by)) : formatStats(overview, scope, flags.by, limit));
    });
  });

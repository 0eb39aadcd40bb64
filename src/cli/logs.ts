import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { Command } from 'commander';
import { ENDINGS, OUTCOMES } from '../core/events.ts';
import { readFilter, readWhole } from '../inspector/read-filter.ts';
import { viewRequest } from '../inspector/request-view.ts';
import { WHY_NOT_STORED } from '../inspector/summary-text.ts';
import { errorMessage, type Queries } from '../store/database.ts';
import type { Filter } from '../store/filter.ts';
import { findRequests, type ListedRequest, listRequests, readRequest } from '../store/requests.ts';
import { InputError } from '../util/input-error.ts';
import { either, plural } from '../util/text/plural.ts';
import { printable } from '../util/text/printable.ts';
import { exportAttempt } from './logs-export.ts';
import { formatListed, formatRequest } from './logs-format.ts';
import { jsonLine, readStore, type StoreFlags, withScopeFlags, withStoreFlags } from './logs-store.ts';

type Flags = StoreFlags & { limit?: string; follow?: boolean };

const USUAL_LIMIT = 20;
const PAGE = 500;
const POLL_MS = 500;

/** Waits for a slow reader, so that a long listing is never held in memory. */
async function print(text: string): Promise<void> {
  if (!process.stdout.write(`${text}\n`)) await once(process.stdout, 'drain');
}

async function printListed(queries: Queries, listed: ListedRequest, { json }: Flags): Promise<void> {
  if (!json) return print(formatListed(listed));
  const request = await readRequest(queries, listed.position);
  if (request) await print(jsonLine(request));
}

/** Visits every matching request after the cursor, oldest first, and moves the cursor along. */
async function walk(
  queries: Queries,
  filter: Filter,
  cursor: { after: number },
  visit: (listed: ListedRequest) => Promise<void>,
) {
  for (;;) {
    const { requests, next } = await listRequests(queries, { ...filter, ...cursor, limit: PAGE });
    for (const listed of requests) {
      await visit(listed);
      cursor.after = listed.position;
    }
    cursor.after = next;
    if (requests.length < PAGE) return;
  }
}

/** Polls for new requests without end, and keeps trying while the database is down. */
async function follow(catchUp: () => Promise<void>): Promise<never> {
  for (let isDown = false; ; await sleep(POLL_MS)) {
    try {
      await catchUp();
      isDown = false;
    } catch (error) {
      if (!isDown) console.error(`callsieve: waiting for the store: ${printable(errorMessage(error))}`);
      isDown = true;
    }
  }
}

function list(flags: Flags): Promise<void> {
  const filter = readFilter(flags);
  const usualLimit = filter.conversation ? Number.MAX_SAFE_INTEGER : USUAL_LIMIT;
  const limit = flags.limit === undefined ? usualLimit : readWhole('limit', flags.limit, 0);
  return readStore(flags, async (queries) => {
    const visit = (listed: ListedRequest) => printListed(queries, listed, flags);
    const { requests, next } = await listRequests(queries, { ...filter, limit });
    for (const listed of requests.toReversed()) await visit(listed);
    const cursor = { after: next };
    if (flags.follow) await follow(() => walk(queries, filter, cursor, visit));
    if (requests.length === 0)
      console.error('No stored request matches. Valid ones are only counted: see `callsieve stats`.');
  });
}

function show(id: string, flags: Flags): Promise<void> {
  return readStore(flags, async (queries) => {
    const [found, another] = await findRequests(queries, id.replace(/#\d+$/, ''));
    if (!found) throw new InputError(`no request "${id}" is stored. ${WHY_NOT_STORED}`);
    if (another) throw new InputError(`more than one id begins with "${id}": ${found.requestId}, ${another.requestId}`);
    await print(flags.json ? jsonLine(found) : formatRequest(viewRequest(found)));
  });
}

function exportCalls(flags: Flags): Promise<void> {
  const filter = readFilter(flags);
  return readStore(flags, async (queries) => {
    let skipped = 0;
    await walk(queries, filter, { after: 0 }, async ({ position }) => {
      const request = await readRequest(queries, position);
      for (const attempt of request?.attempts.filter(({ faults }) => faults.length > 0) ?? []) {
        const line = request && exportAttempt(request, attempt);
        if (line) await print(jsonLine(line));
        else skipped++;
      }
    });
    if (skipped > 0) console.error(`Left out ${plural(skipped, 'rejected attempt')} with no call, or not kept whole.`);
  });
}

const withFilterFlags = (command: Command): Command =>
  withScopeFlags(withStoreFlags(command))
    .option('--path <pointer>', 'only this argument, such as /items/0/qty')
    .option('--outcome <outcome>', `only requests that ended so: ${either(OUTCOMES)}`)
    .option('--ending <ending>', `only requests whose client got this: ${either(ENDINGS)}`)
    .option('--conversation <id>', "only this conversation's requests");

export const command = withFilterFlags(new Command('logs'))
  .description('list the latest requests that had a fault or a suspicion, or failed')
  .option('-n, --limit <number>', `how many (default: ${USUAL_LIMIT}, or all of a conversation)`)
  .option('-f, --follow', 'go on with new ones as they come')
  .option('--json', 'print each whole, as a line of JSON')
  .action(list);

withStoreFlags(command.command('show'))
  .description('show one request: each attempt, its faults in place, the feedback and what was delivered')
  .argument('<id>', 'its id, or the start of it')
  .option('--json', 'print it as JSON')
  .action((id: string, _: unknown, self: Command) => show(id, self.optsWithGlobals()));

withFilterFlags(command.command('export'))
  .description('print each rejected attempt as a line of JSON that `callsieve check` can judge again')
  .action((_: unknown, self: Command) => exportCalls(self.optsWithGlobals()));

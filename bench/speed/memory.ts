import { finished } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { withSubject } from './subject.ts';
import { keepDoing, opener, serve } from './traffic.ts';
import { edit, tools, type Workload } from './workloads.ts';

/** By now the store has been created, and its thread has ended. */
const SETTLED_MS = 2500;
const FLOOD_SECONDS = 8;
const REFUSED_PAUSE_MS = 200;

const megabytes = (bytes: number) => (bytes / 2 ** 20).toFixed(0);

/** The peak while clients send twice what `maxInFlightMegabytes` allows, and each admitted request is retried twice. */
async function peakPastBudget(maxInFlightMegabytes: number, requestMegabytes: number): Promise<number> {
  const wrong = { calls: [edit(1, 'four')] };
  const workload: Workload = {
    name: 'flood',
    stream: true,
    tools: tools(2),
    imageBytes: requestMegabytes * 2 ** 20,
    replies: [wrong, wrong],
    pace: () => sleep(50),
  };
  const upstream = await serve(workload);
  const settings = { maxInFlightMegabytes, recovery: ['feedback' as const], retries: 2 };
  const peak = await withSubject('callsieve', upstream.url, settings, async ({ port, used }) => {
    const open = opener(port, workload);
    let refusals = 0;
    async function ask(): Promise<void> {
      const response = await open();
      await finished(response.resume());
      if (response.statusCode !== 503) return;
      refusals++;
      await sleep(REFUSED_PAUSE_MS);
    }
    await keepDoing(ask, Math.ceil((2 * maxInFlightMegabytes) / requestMegabytes), FLOOD_SECONDS);
    if (refusals === 0) throw new Error('the clients did not exceed the budget');
    return (await used()).peakBytes;
  });
  upstream.close();
  return peak;
}

/** Rows: the resident memory of an idle process, and the most that a flood of large requests can make it. */
export async function measureMemory(): Promise<string[][]> {
  const rows: string[][] = [];
  const upstream = await serve();
  for (const program of ['relay', 'callsieve'] as const) {
    const { rssBytes } = await withSubject(program, upstream.url, undefined, ({ used }) =>
      sleep(SETTLED_MS).then(used),
    );
    rows.push([`${program}, idle`, megabytes(rssBytes)]);
  }
  upstream.close();
  for (const budget of [64, 256]) {
    const peak = Math.max(await peakPastBudget(budget, 1), await peakPastBudget(budget, 17));
    rows.push([`callsieve, at its peak past a budget of ${budget} MB`, megabytes(peak)]);
  }
  return rows;
}

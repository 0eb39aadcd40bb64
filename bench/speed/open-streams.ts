import { EventEmitter, once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Program, withSubject } from './subject.ts';
import { keepDoing, opener, quantile, readToEnd, serve } from './traffic.ts';
import { edit, text, tools, type Workload } from './workloads.ts';

export const STREAMS = 2000;
const HEAVY_REQUESTS = 5;

/** One row: the memory of an open stream, and the longest wait of a small request beside them, alone and during a heavy one. */
export async function measureOpenStreams(program: Program): Promise<string[]> {
  const signals = new EventEmitter();
  const released = once(signals, 'release');
  const stream: Workload = {
    name: 'open',
    stream: true,
    tools: tools(40),
    replies: [{ text: text(600), calls: [edit(3)] }],
    pace: (event) => (event === 50 ? released : undefined),
  };
  const small: Workload = { name: 'small', tools: tools(2), replies: [{ calls: [edit(1)] }] };
  const heavy: Workload = { name: 'heavy', tools: tools(500), imageBytes: 4e6, replies: [{ calls: [edit(16_000)] }] };
  const upstream = await serve(stream, small, heavy);

  const row = await withSubject(program, upstream.url, undefined, async ({ port, used }) => {
    const [openStream, openSmall, openHeavy] = [
      opener(port, stream, 0),
      opener(port, small, 1),
      opener(port, heavy, 2),
    ];
    const askSmall = async () => readToEnd(await openSmall());
    await keepDoing(askSmall, 8, 2);
    const before = await used();
    const open: Promise<void>[] = [];
    while (open.length < STREAMS)
      for (const response of await Promise.all(Array.from({ length: 50 }, openStream))) open.push(readToEnd(response));
    const kilobytes = ((await used()).rssBytes - before.rssBytes) / STREAMS / 1024;

    async function longestWait(during: Promise<unknown>): Promise<number> {
      let isOver = false;
      let longest = 0;
      void during.then(() => (isOver = true));
      while (!isOver) {
        const start = performance.now();
        await askSmall();
        longest = Math.max(longest, performance.now() - start);
      }
      return longest;
    }
    const [alone, beside]: [number[], number[]] = [[], []];
    while (beside.length < HEAVY_REQUESTS) {
      alone.push(await longestWait(sleep(50)));
      beside.push(await longestWait(openHeavy().then(readToEnd)));
    }
    signals.emit('release');
    await Promise.all(open);
    return [program, kilobytes.toFixed(0), quantile(alone, 0.5).toFixed(1), quantile(beside, 0.5).toFixed(1)];
  });
  upstream.close();
  return row;
}

import { type Subject, withSubject } from './subject.ts';
import { keepDoing, opener, readToEnd, serve } from './traffic.ts';
import type { Workload } from './workloads.ts';

const CONNECTIONS = 8;
/** V8 needs some thousands of requests to optimise a path, and its compiling would otherwise be counted. */
const WARM_UP = 3;
const ROUNDS = 7;

/** Returns what keeps a process busy for some seconds, and gives the CPU that each request took, in µs. */
export function costMeter({ port, used }: Subject, workload: Workload): (seconds: number) => Promise<number> {
  const open = opener(port, workload);
  const ask = async () => readToEnd(await open(), workload.outcome);
  let before = 0;
  return async (seconds) => {
    const count = await keepDoing(ask, workload.connections ?? CONNECTIONS, seconds);
    // Work that a process does between its rounds, such as writing the store, counts towards the next one.
    const { cpuMicros } = await used();
    const micros = (cpuMicros - before) / count;
    before = cpuMicros;
    return micros;
  };
}

const whole = (value: number) => Math.round(value).toLocaleString('en');

/** One row. The relay and callsieve take turns, so that a change in the machine's speed affects both alike. */
export async function measureRequests(workload: Workload, seconds: number): Promise<string[]> {
  const upstream = await serve(workload);
  const row = await withSubject('relay', upstream.url, undefined, (relay) =>
    withSubject('callsieve', upstream.url, workload.settings, async (proxy) => {
      const [relayCost, proxyCost] = [costMeter(relay, workload), costMeter(proxy, workload)];
      const rounds: { bare: number; checked: number }[] = [];
      await relayCost(seconds);
      await proxyCost(seconds * WARM_UP);
      while (rounds.length < ROUNDS)
        rounds.push({ bare: await relayCost(seconds / ROUNDS / 2), checked: await proxyCost(seconds / ROUNDS) });
      const mean = (key: 'bare' | 'checked') => rounds.reduce((sum, round) => sum + round[key], 0) / ROUNDS;
      const { peakBytes } = await proxy.used();
      const ratio = (mean('checked') / mean('bare')).toFixed(2);
      return [workload.name, whole(mean('bare')), whole(mean('checked')), ratio, whole(peakBytes / 2 ** 20)];
    }),
  );
  upstream.close();
  return row;
}

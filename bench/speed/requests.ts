import { type Program, withSubject } from './subject.ts';
import { keepDoing, opener, readToEnd, serve } from './traffic.ts';
import type { Workload } from './workloads.ts';

const CONNECTIONS = 8;
const WARM_UP = 1.5;

/** One row: the CPU that a request costs the relay and callsieve. */
export async function measureRequests(workload: Workload, secondsForCallsieve: number): Promise<string[]> {
  const { settings, outcome, connections = CONNECTIONS } = workload;
  const upstream = await serve(workload);
  const cost = (program: Program, seconds: number) =>
    withSubject(program, upstream.url, settings, async ({ port, used }) => {
      const open = opener(port, workload);
      const ask = async () => readToEnd(await open(), outcome);
      await keepDoing(ask, connections, seconds * WARM_UP);
      const before = await used();
      const count = await keepDoing(ask, connections, seconds);
      const after = await used();
      return { micros: (after.cpuMicros - before.cpuMicros) / count, megabytes: after.peakBytes / 2 ** 20 };
    });
  // The relay has far less code for V8 to optimise, so its cost settles sooner.
  const relay = await cost('relay', secondsForCallsieve / 2);
  const { micros, megabytes } = await cost('callsieve', secondsForCallsieve);
  upstream.close();
  const whole = (value: number) => Math.round(value).toLocaleString('en');
  return [workload.name, whole(relay.micros), whole(micros), (micros / relay.micros).toFixed(2), whole(megabytes)];
}

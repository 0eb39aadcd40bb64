import { execFile, spawnSync } from 'node:child_process';
import { promisify } from 'node:util';
import { bodiesOf } from './bodies.ts';
import { costMeter } from './requests.ts';
import { pathOf, withSubject } from './subject.ts';
import { serve } from './traffic.ts';
import type { Workload } from './workloads.ts';

const PYTHON = process.env.PYTHON || 'python3';

export const hasPythonSdks = (): boolean => spawnSync(PYTHON, ['-c', 'import anthropic, ollama, openai']).status === 0;

/** One row: how long a Python program waits for one request through the relay, and through callsieve. */
export async function measurePythonSdk(workload: Workload, seconds: number): Promise<string[]> {
  const upstream = await serve(workload);
  const [bare, checked] = await withSubject('relay', upstream.url, undefined, (relay) =>
    withSubject('callsieve', upstream.url, undefined, async (proxy): Promise<[number, number]> => {
      // Python sends too few requests to warm V8 up.
      for (const subject of [relay, proxy]) await costMeter(subject, workload)(seconds);
      const body = JSON.parse(`${bodiesOf(workload)()}`);
      const running = promisify(execFile)(PYTHON, [pathOf('python_client.py')]);
      running.child.stdin?.end(
        JSON.stringify({ protocol: workload.protocol, body, ports: [relay.port, proxy.port], seconds }),
      );
      return JSON.parse((await running).stdout);
    }),
  );
  upstream.close();
  return [workload.name, bare.toFixed(1), checked.toFixed(1), (checked / bare).toFixed(2)];
}

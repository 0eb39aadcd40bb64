// V8's defaults suit a program that has the machine to itself, and a proxy often runs as a sidecar in every pod. Only
// the `serve` command applies these settings, because the library must leave its host's process alone.
import { constants, type NodeGCPerformanceDetail, PerformanceObserver } from 'node:perf_hooks';
import { getHeapSpaceStatistics, setFlagsFromString } from 'node:v8';

/** Each flag is set unless the user gave Node one that matches `about`. */
const FLAGS = [
  // V8 guesses that the objects of open requests will live long, and creates them in the old generation. There they
  // keep each finished request in memory until a full collection.
  { about: /pretenuring/, flags: '--no-allocation-site-pretenuring' },
  // A small young generation is collected sooner than other threads can be woken to help.
  { about: /semi-space|scavenge/, flags: '--no-parallel-scavenge' },
  // Optimising undici's WebAssembly parser takes some 25 MB, and saves no time that can be measured.
  { about: /wasm|liftoff/, flags: '--no-wasm-tier-up --no-wasm-dynamic-tiering' },
];

/** The young generation stops growing at this size. Left alone it grows to 32 MB or more under any steady load. */
const YOUNG_GENERATION_BYTES = 4 * 2 ** 20;

const youngGenerationBytes = () =>
  getHeapSpaceStatistics().find(({ space_name }) => space_name === 'new_space')?.space_size ?? 0;

/**
 * V8 reads `--max-semi-space-size` only when the process starts. It reads the factor of growth at every collection, so
 * a factor of 1 holds the size that has been reached.
 */
function limitYoungGeneration(): void {
  let factor: number | undefined;
  function setFactor(wanted: number): void {
    if (wanted !== factor) setFlagsFromString(`--semi-space-growth-factor=${wanted}`);
    factor = wanted;
  }
  setFactor(1);
  new PerformanceObserver(() => setFactor(youngGenerationBytes() < YOUNG_GENERATION_BYTES ? 2 : 1)).observe({
    type: 'gc',
  });
  // V8 puts the factor back to 2 whenever it creates the heap of a thread.
  process.on('worker', (worker) =>
    worker.once('online', () => setFlagsFromString(`--semi-space-growth-factor=${factor}`)),
  );
}

/** How far the heap may outgrow its live size before a full collection, in percent. */
const GROWTH = { usual: 60, busy: 300 };
const BUSY_INTERVAL_MS = 200;

/**
 * V8 lets a heap grow to several times its live size. It counts the buffers of large requests as growth too, so under a
 * flood of those a tight limit would spend half the processor on full collections. The limit is then eased.
 */
function limitOldGeneration(): void {
  const setGrowth = (percent: number) => setFlagsFromString(`--heap-growing-percent=${percent}`);
  let times: number[] = [];
  setGrowth(GROWTH.usual);
  new PerformanceObserver((list) => {
    for (const entry of list.getEntries()) {
      const { kind } = (entry as { detail?: unknown }).detail as NodeGCPerformanceDetail;
      if (kind !== constants.NODE_PERFORMANCE_GC_MAJOR) continue;
      times = [...times.slice(-3), entry.startTime];
      const isBusy = times.length > 3 && entry.startTime - (times[0] as number) < 3 * BUSY_INTERVAL_MS;
      setGrowth(isBusy ? GROWTH.busy : GROWTH.usual);
    }
  }).observe({ type: 'gc' });
}

/** Call this before the server's modules are loaded, since loading them would already grow the heap. */
export function keepHeapSmall(): void {
  const given = [...process.execArgv, process.env.NODE_OPTIONS].join(' ').replaceAll('_', '-');
  for (const { about, flags } of FLAGS) if (!about.test(given)) setFlagsFromString(flags);
  if (!/heap-growing-percent/.test(given)) limitOldGeneration();
  if (!/semi-space/.test(given)) limitYoungGeneration();
}

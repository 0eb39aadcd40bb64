// V8's defaults suit a program that has the machine to itself, and a proxy often runs as a sidecar in every pod. Only
// the `serve` command applies these settings, because the library must leave its host's process alone.
import { PerformanceObserver } from 'node:perf_hooks';
import { getHeapSpaceStatistics, setFlagsFromString } from 'node:v8';

/** Each flag is set unless the user gave Node one that matches `about`. */
const FLAGS = [
  // V8 lets a heap grow to several times its live size before a full collection.
  { about: /heap-growing-percent/, flags: '--heap-growing-percent=60' },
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

/** Call this before the server's modules are loaded, since loading them would already grow the heap. */
export function keepHeapSmall(): void {
  const given = [...process.execArgv, process.env.NODE_OPTIONS].join(' ').replaceAll('_', '-');
  for (const { about, flags } of FLAGS) if (!about.test(given)) setFlagsFromString(flags);
  if (!/semi-space/.test(given)) limitYoungGeneration();
}

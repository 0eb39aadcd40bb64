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
  // Newer versions of Node have a second optimising compiler. Its working memory, some 40 MB, is never given back.
  { about: /maglev/, flags: '--no-maglev' },
  // Optimising undici's WebAssembly parser takes some 25 MB, and saves no time that can be measured.
  { about: /wasm|liftoff/, flags: '--no-wasm-tier-up --no-wasm-dynamic-tiering' },
];

/**
 * Tight limits keep the process small while full collections are rare. When they come in quick succession, open requests
 * are outliving the young generation, which costs more memory and time than wider limits do. The first row applies whose
 * `afterMs` is below the usual time between the latest full collections.
 *
 * Left alone, the young generation grows to 16 MB or more under any steady load, and the heap to several times its live
 * size. `growthPercent` is how far it may outgrow that size. V8 counts the buffers of large requests as growth too.
 */
const HEAP_LIMITS = [
  { afterMs: 1000, youngMegabytes: 4, growthPercent: 30 },
  { afterMs: 200, youngMegabytes: 8, growthPercent: 60 },
  { afterMs: 0, youngMegabytes: 8, growthPercent: 300 },
] as const;
const COLLECTIONS_WATCHED = 4;

/** What the young generation can hold. V8 keeps as much again to copy into. */
function youngMegabytes(): number {
  const young = getHeapSpaceStatistics().find(({ space_name }) => space_name === 'new_space');
  return young ? Math.round((young.space_used_size + young.space_available_size) / 2 ** 20) : 0;
}

const isFullCollection = (entry: object) =>
  (entry as { detail: NodeGCPerformanceDetail }).detail.kind === constants.NODE_PERFORMANCE_GC_MAJOR;

/** Keeps V8's flags in step with `HEAP_LIMITS`, apart from those that the user has given. */
function limitHeap(givenFlags: string): void {
  const [setsYoung, setsGrowth] = [!/semi-space/.test(givenFlags), !/heap-growing-percent/.test(givenFlags)];
  let fullCollections: number[] = [];
  let applied: string | undefined;

  function apply(): void {
    const since = fullCollections.at(-COLLECTIONS_WATCHED) ?? Number.NEGATIVE_INFINITY;
    const intervalMs = (performance.now() - since) / COLLECTIONS_WATCHED;
    const limits = HEAP_LIMITS.find(({ afterMs }) => afterMs < intervalMs) ?? HEAP_LIMITS[0];
    // V8 reads `--max-semi-space-size` only when the process starts. It reads the factor of growth at every collection,
    // so a factor of 1 holds the size that has been reached.
    const factor = applied !== undefined && youngMegabytes() < limits.youngMegabytes ? 2 : 1;
    const flags = [
      setsYoung ? `--semi-space-growth-factor=${factor}` : '',
      setsGrowth ? `--heap-growing-percent=${limits.growthPercent}` : '',
    ].join(' ');
    if (flags !== applied) setFlagsFromString(flags);
    applied = flags;
  }

  apply();
  new PerformanceObserver((list) => {
    for (const { startTime } of list.getEntries().filter(isFullCollection))
      fullCollections = [...fullCollections, startTime].slice(-COLLECTIONS_WATCHED);
    apply();
  }).observe({ type: 'gc' });
  // V8 puts the factor back to 2 whenever it creates the heap of a thread.
  process.on('worker', (worker) => worker.once('online', () => setFlagsFromString(applied as string)));
}

/** Call this before the server's modules are loaded, since loading them would already grow the heap. */
export function keepHeapSmall(): void {
  const given = [...process.execArgv, process.env.NODE_OPTIONS].join(' ').replaceAll('_', '-');
  for (const { about, flags } of FLAGS) if (!about.test(given)) setFlagsFromString(flags);
  limitHeap(given);
}

// Loaded into the proxy's process. It logs when threads start and end, and answers SIGURG with what the process holds.
const { setImmediate: nextTurn } = require('node:timers/promises');
const { getHeapSpaceStatistics } = require('node:v8');
const { isMainThread } = require('node:worker_threads');

const log = (entry) => console.error(JSON.stringify(entry));

/** Keeps objects alive for a while, as open requests do. That is what makes V8 grow the young generation. */
async function churn() {
  const held = [];
  for (let turn = 0; turn < 1500; turn++) {
    held[turn % 50] = Array.from({ length: 1000 }, (_, index) => ({ index }));
    // Under `--expose-gc`, full collections come in quick succession too.
    if (turn % 50 === 0) globalThis.gc?.();
    await nextTurn();
  }
}

async function report() {
  await churn();
  log({
    event: 'probe',
    packages: Object.keys(require.cache).filter((path) => path.includes('node_modules')),
    hasNodesUndici: process.moduleLoadList.some((name) => name.includes('deps/undici')),
    youngMegabytes: getHeapSpaceStatistics().find(({ space_name }) => space_name === 'new_space').space_size / 2 ** 20,
  });
}

if (isMainThread) {
  process.on('SIGURG', report);
  process.on('worker', (worker) => {
    // V8 may grow the young generation while a thread starts, so a test must wait until that is over.
    worker.once('online', () => log({ event: 'thread_started' }));
    worker.once('exit', () => log({ event: 'thread_ended' }));
  });
}

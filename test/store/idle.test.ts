import { once } from 'node:events';
import type { Worker } from 'node:worker_threads';
import { expect, test } from 'vitest';
import { readOverview } from '../../src/store/overview.ts';
import { StoreThread } from '../../src/store/thread.ts';
import { retried } from './events.ts';
import { batchOf, describeBoth, holding, open } from './stores.ts';

async function nextThreadEnds(): Promise<void> {
  const [worker] = (await once(process, 'worker')) as [Worker];
  await once(worker, 'exit');
}

describeBoth((newLocation) => {
  test('the thread of an unused store ends, and a later event is kept', async () => {
    const location = await newLocation();
    const { store, notices } = open(location);
    await nextThreadEnds();
    store.emit(retried({ requestId: 'later' }));
    await store.close();
    expect((await open(location).store.list({ limit: 9 })).requests).toMatchObject([{ requestId: 'later' }]);
    expect(notices).toEqual([]);
  });

  test('a write is kept whether it comes just before a release or just after', async () => {
    const location = await newLocation();
    const thread = new StoreThread(location);
    for (let round = 0; round < 3; round++) {
      const written = thread.run('write', batchOf([retried()]));
      thread.release();
      expect(thread.isRunning).toBe(true);
      await written;
      thread.release();
      expect(thread.isRunning).toBe(false);
    }
    await thread.stop();
    expect((await readOverview(await holding(location), {})).total.requests).toBe(3);
  });
});

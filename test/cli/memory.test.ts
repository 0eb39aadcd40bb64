// What keeps a serving proxy small. `npm run bench` measures the result.
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect, test, vi } from 'vitest';
import { ask, GOOD } from '../support/clients.ts';
import { spawnProxy } from '../support/proxy.ts';
import { startUpstream } from '../support/upstream.ts';

const SOON = 20_000;
const PROBE = `--require ${JSON.stringify(fileURLToPath(new URL('memory-probe.cjs', import.meta.url)))}`;

async function startProbed(nodeFlags = '') {
  const upstream = await startUpstream({ calls: [GOOD] });
  const { url, log, child } = await spawnProxy(['--upstream', upstream.url], { NODE_OPTIONS: `${PROBE} ${nodeFlags}` });
  const logged = (wanted: string) => log.filter(({ event }) => event === wanted);
  const waitFor = (event: string, times = 1) => vi.waitFor(() => expect(logged(event)).toHaveLength(times), SOON);
  async function probe() {
    child.kill('SIGURG');
    await waitFor('probe');
    return logged('probe')[0];
  }
  return { url, log, waitFor, probe };
}

test("a proxy that has served a call has loaded no package outside its bundle, and not Node's own undici", async () => {
  const { url, log, probe } = await startProbed();
  await ask({ url });
  expect(await probe()).toMatchObject({ packages: [], hasNodesUndici: false });
  // V8 reports a flag that it does not know as a line of text.
  expect(log.filter(({ event }) => event === undefined)).toEqual([]);
});

test('the young generation stays small, also after a thread has started', async () => {
  const { url, waitFor, probe } = await startProbed();
  await waitFor('thread_ended');
  await ask({ url });
  await waitFor('thread_started', 2);
  expect((await probe()).youngMegabytes).toBeLessThanOrEqual(8);
});

test('the young generation grows while full collections follow each other closely', async () => {
  const { probe } = await startProbed('--expose-gc');
  expect((await probe()).youngMegabytes).toBeGreaterThan(8);
});

test("the user's own size of the young generation holds", async () => {
  const { probe } = await startProbed('--max_semi_space_size=16');
  expect((await probe()).youngMegabytes).toBeGreaterThan(8);
});

test('the bundle comes with the licences of its packages', () => {
  expect(readFileSync(new URL('../../dist/cli/licenses.md', import.meta.url), 'utf8')).toMatch(
    /## undici .* \(MIT\)\n\nMIT License/,
  );
});

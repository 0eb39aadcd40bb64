import { expect, test } from 'vitest';
import { startProxy } from '../support/proxy.ts';
import { json, startUpstream } from '../support/upstream.ts';
import { callsieve, reading } from './commands.ts';
import { failed, gaveUp, retried, suspected } from './events.ts';
import { describeBoth, newFile } from './stores.ts';
import { ask } from './traffic.ts';

test('a 502 is kept with its cause', async () => {
  const store = newFile();
  const upstream = await startUpstream(json({ error: { message: 'the runner has stopped' } }, 502));
  const proxy = await startProxy({ upstream: upstream.url, store });
  await ask(proxy.url);
  await proxy.close();
  expect((await callsieve(`logs --outcome failed --since yesterday --store ${store}`)).stdout).toContain(
    'upstream_502  The upstream answered 502: the runner has stopped',
  );
});

describeBoth((newLocation) => {
  test("logs gives all of one conversation's requests in order, and filters by agent and ending", async () => {
    const talk = { agent: 'pi', conversation: 'talk-7' };
    const events = [
      suspected(talk),
      ...Array.from({ length: 25 }, () => retried(talk)),
      gaveUp({ agent: 'codex' }),
      gaveUp({ requestId: 'gave-up', ...talk }),
      failed('upstream_timeout', 'It was silent.', talk),
      failed('client_left', 'The client left.', talk),
    ];
    const run = await reading(events, await newLocation());
    const { stdout } = await run('logs --conversation talk-7');
    expect(stdout.match(/conversation talk-7/g)).toHaveLength(28);
    expect(stdout).toMatch(
      /empty_reply \(suspected\).*a call, by regenerate.*an answer, by feedback.*upstream_timeout {2}It was silent/s,
    );
    expect((await run('logs --agent pi --ending answer --json')).json()).toMatchObject([{ requestId: 'gave-up' }]);
  });
});

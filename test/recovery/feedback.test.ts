import { expect, test } from 'vitest';
import { ask, BAD, GOOD } from '../support/clients.ts';
import { startProxy } from '../support/proxy.ts';
import { startUpstream } from '../support/upstream.ts';

test.each([
  [
    'a wrong argument',
    {},
    {},
    /\nCall the tool again now, with this corrected\. Do not guess a value: if the conversation does not give it, ask the user\.$/,
  ],
  [
    'one where a call is required',
    {},
    { tool_choice: 'required' },
    /\nCall the tool again now, with this corrected\.$/,
  ],
  ['a denied tool', { policy: { deny: [BAD.name] } }, {}, /^Error: [^\n]*\n- [^\n]*$/],
])('the feedback on %s advises only what would pass', async (_, settings, more, expected) => {
  const upstream = await startUpstream({ calls: [BAD] }, { calls: [GOOD] });
  await ask(await startProxy({ upstream: upstream.url, ...settings }), { more });
  expect(upstream.requests[1]?.body.messages.at(-1).content).toMatch(expected);
});

import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import type { SettingsInput } from '../../src/config/settings.ts';
import { FAULTS, type FaultCode } from '../../src/core/fault.ts';
import { ask, BAD, errorIn, GOOD, LIST } from '../support/clients.ts';
import { startProxy } from '../support/proxy.ts';
import { json, type Scripted, startUpstream } from '../support/upstream.ts';

const booking = (text: string): Scripted => ({ calls: [{ name: 'book_room', arguments: text }] });

const AFTER_A_ROUND = {
  messages: [
    { role: 'user', content: 'Which rooms are free?' },
    { role: 'assistant', tool_calls: [{ id: 'earlier', type: 'function', function: LIST }] },
    { role: 'tool', tool_call_id: 'earlier', content: '[]' },
  ],
};

const EXAMPLES: Partial<Record<FaultCode, [reply: Scripted, settings?: SettingsInput, request?: object]>> = {
  unparsed_call: [json({ error: { message: 'XML syntax error' } }, 500)],
  leaked_call: [{ text: `<function=book_room>${GOOD.arguments}</function>` }],
  tool_choice_violated: [{ calls: [GOOD] }, {}, { tool_choice: 'none' }],
  truncated_call: [{ calls: [GOOD], cut: true }, {}, { max_tokens: 256 }],
  unknown_tool: [{ calls: [{ name: 'rooms', arguments: '{}' }] }],
  malformed_arguments: [booking('["attic"]')],
  missing_argument: [booking('{"room":"attic"}')],
  wrong_type: [{ calls: [BAD] }],
  unexpected_argument: [booking('{"room":"attic","guests":2,"notes":"late"}')],
  invalid_value: [booking('{"room":"roof","guests":2}')],
  unchecked_call: [booking(`{"note":${'['.repeat(300)}${']'.repeat(300)}}`)],
  denied_tool: [{ calls: [GOOD] }, { policy: { deny: ['book_*'] } }],
  unmet_gate: [{ calls: [GOOD] }, { gates: [{ require: ['list_rooms'], beforeTools: ['book_room'] }] }],
  repeated_call: [{ calls: [LIST] }, { maxRepeats: 1 }, AFTER_A_ROUND],
  step_limit: [{ calls: [GOOD] }, { maxSteps: 1 }, AFTER_A_ROUND],
};

const page = readFileSync(new URL('../../docs/checks.md', import.meta.url), 'utf8');
const sectionOn = (title: string) => page.split(/^## /m).find((text) => text.startsWith(`${title}\n`)) ?? '';
const documented = new Map(
  [...sectionOn('Faults').matchAll(/^\| `(\w+)` +\|.*\| (.+?) +\|$/gm)].map(([, code, message]) => [code, message]),
);

test('the reference lists every fault and suspicion, and no other', () => {
  const suspicions = [...sectionOn('Suspicions').matchAll(/^\| `(\w+)` /gm)].map(([, code]) => code);
  expect([...new Set([...documented.keys(), ...suspicions])].sort()).toEqual(Object.keys(FAULTS).sort());
});

test.each(Object.entries(EXAMPLES))(
  'its example of %s is what the proxy says',
  async (code, [reply, settings, more]) => {
    const upstream = await startUpstream(reply);
    const { faults } = errorIn(
      await ask(await startProxy({ upstream: upstream.url, retries: 0, ...settings }), { more }),
    );
    expect([code, documented.get(code)]).toEqual([faults[0].code, faults[0].message]);
  },
);

import { describe, expect, test } from 'vitest';
import type { SettingsInput } from '../../src/config/settings.ts';
import { errorIn, WAYS } from '../support/clients.ts';
import { json } from '../support/upstream.ts';
import { CLAUDE, CODEX, call, exchange, FILE, history, OPENCODE, ORDER, PI, QWEN, tool } from './support.ts';

const tools = [tool('write', FILE), tool('bash', { command: { type: 'string' } }), tool('shop_order', ORDER)];
const asOpencode = { tools, headers: OPENCODE };
const GOOD = call('write', { path: 'a', text: 'b' });
const BAD = call('write', { path: 'a' });
const BAD_ORDER = call('shop_order', { count: 'many' });

describe.each(WAYS)('$protocol, stream: $stream', (way) => {
  const asking = { ...way, ...asOpencode };

  test("an invalid call to the agent's own tool is handed back once the retries are spent", async () => {
    const { calls, requests, done } = await exchange({ text: 'Writing.', calls: [BAD] }, asking);
    expect(calls).toEqual([BAD]);
    expect(requests).toHaveLength(3);
    expect(done).toMatchObject({ outcome: 'observed', label: 'opencode', agent: 'opencode' });
    expect(done?.attempts.at(-1)).toMatchObject({ handedBack: 'unchanged', delivered: true });
  });

  test("an MCP tool's invalid call is disabled, and its siblings are kept", async () => {
    const { calls, done } = await exchange({ calls: [GOOD, BAD_ORDER, BAD] }, asking);
    expect(calls).toEqual([GOOD, { name: 'callsieve_rejected_wrong_type', arguments: expect.any(String) }, BAD]);
    expect(JSON.parse(calls[1]?.arguments ?? '')).toMatchObject({
      tool: 'shop_order',
      error: expect.stringContaining('/count must be an integer'),
    });
    expect(done?.attempts.at(-1)?.handedBack).toBe('disabled');
  });

  test('a cut call is disabled although it parses, and the reply no longer ends as cut', async () => {
    const { names, received } = await exchange({ calls: [GOOD], cut: true }, asking);
    expect(names).toEqual(['callsieve_rejected_truncated_call']);
    expect(received).not.toMatch(/"(length|max_tokens|incomplete)"/);
  });

  test('a call that was written as text is replaced by a disabled one', async () => {
    const text = `Writing.\n<tool_call>\n{"name": "shop_order", "arguments": {"count": "many"}}\n</tool_call>`;
    const asked = await exchange({ text }, asking);
    expect(asked.names).toEqual(['callsieve_rejected_leaked_call']);
    expect(asked.text.trim()).toBe('Writing.');
  });

  test('onExhausted: error hands nothing back', async () => {
    const asked = await exchange({ calls: [BAD] }, asking, { onExhausted: 'error' });
    expect(asked.calls).toEqual([]);
    expect(errorIn(asked).type).toBe('invalid_tool_call');
  });
});

test("a call that the server's parser refused is stood in for", async () => {
  const refusal = json({ error: { message: 'error parsing tool call: unexpected end of JSON input' } }, 500);
  expect((await exchange(refusal, asOpencode)).names).toEqual(['callsieve_rejected_unparsed_call']);
});

test.each([
  ['make_file', 'make_file'],
  ['Write', 'Write'],
  ['SHOP_ORDER', 'callsieve_rejected_unknown_tool'],
  ['mcp__stock__count', 'callsieve_rejected_unknown_tool'],
])('the undeclared name %s is delivered as %s', async (name, delivered) => {
  expect((await exchange({ calls: [call(name, {})] }, asOpencode)).names).toEqual([delivered]);
});

test('no call of a reply runs once a check has hit a limit', async () => {
  const deep = call('write', `{"path":${'['.repeat(2000)}${']'.repeat(2000)}}`);
  const { names } = await exchange({ calls: [deep, GOOD] }, asOpencode);
  expect(names).toEqual(['callsieve_rejected_unchecked_call', 'callsieve_rejected_unchecked_call']);
});

describe('rules', () => {
  const delivered = async (settings: SettingsInput, ...calls: (typeof GOOD)[]) =>
    (await exchange({ calls }, asOpencode, settings)).names;

  test('a denied call is disabled, even if it is valid and stands beside one that is handed back', async () => {
    expect(await delivered({ policy: { deny: ['bash'] } }, BAD, call('bash', { command: 'ls' }))).toEqual([
      'write',
      'callsieve_rejected_denied_tool',
    ]);
  });

  test.each([
    ['Bash', 'denied_tool'],
    ['shell', 'unknown_tool'],
  ])('the undeclared name %s is disabled, since it may reach a denied tool', async (name, code) => {
    expect(await delivered({ policy: { deny: ['bash'] } }, call(name, { command: 'ls' }))).toEqual([
      `callsieve_rejected_${code}`,
    ]);
  });

  test("an invalid call to a gate's check is disabled, so that its error cannot open the gate", async () => {
    const gates = [{ require: ['bash'], beforeTools: ['write'] }];
    expect(await delivered({ gates }, call('bash', {}))).toEqual(['callsieve_rejected_missing_argument']);
    expect(await delivered({ gates }, GOOD)).toEqual(['callsieve_rejected_unmet_gate']);
  });

  test.each([false, true])('an answer that a gate refuses is withheld (stream: %s)', async (stream) => {
    const gates = [{ require: ['bash'], beforeAnswer: true }];
    const { names, received } = await exchange({ text: 'Finished', pieces: 20 }, { ...asOpencode, stream }, { gates });
    expect(names).toEqual(['callsieve_rejected_unmet_gate']);
    expect(received).not.toContain('Finished');
  });

  test.each([
    [{ maxSteps: 1 }, 'step_limit'],
    [{ maxRepeats: 1 }, 'repeated_call'],
  ])('%o still ends the loop', async (settings, code) => {
    const more = { messages: history([GOOD, 'Written.']) };
    expect(errorIn(await exchange({ calls: [GOOD] }, { ...asOpencode, more }, settings)).code).toBe(code);
  });
});

test('a model that has had ten calls disabled in a row gets the error', async () => {
  const step: Parameters<typeof history>[0] = [call('invalid', {}), 'No tool callsieve_rejected_wrong_type'];
  const after = (rounds: number) =>
    exchange({ calls: [BAD_ORDER] }, { ...asOpencode, more: { messages: history(...Array(rounds).fill(step)) } });
  expect((await after(9)).names).toEqual(['callsieve_rejected_wrong_type']);
  expect((await after(10)).status).toBe(400);
});

describe('a slip that the history shows the agent accepting', () => {
  const slip = (name: string, more: object) => call(name, { ...more, why: 'Because.' });
  const SLIP = slip('write', { path: 'a', text: 'b' });
  const requestsFor = async (made: typeof SLIP, messages: object[], settings?: SettingsInput) =>
    (await exchange({ calls: [made] }, { tools, headers: PI, more: { messages } }, settings)).requests.length;
  const RAN = history([slip('write', { path: 'c', text: 'd' }), 'Wrote 1 byte.']);

  test('costs no retry, in a later turn too', async () => {
    expect(await requestsFor(SLIP, RAN)).toBe(1);
    const later = [...RAN, { role: 'assistant', content: 'Done.' }, { role: 'user', content: 'Once more.' }];
    expect(await requestsFor(SLIP, later)).toBe(1);
  });

  test('is found in a Messages history, unless its result is an error', async () => {
    const input = { path: 'a', text: 'b', why: 'Because.' };
    const after = async (is_error: boolean) => {
      const messages = [
        { role: 'user', content: 'Go on.' },
        { role: 'assistant', content: [{ type: 'tool_use', id: 'a', name: 'Write', input }] },
        { role: 'user', content: [{ type: 'tool_result', tool_use_id: 'a', content: 'Hm.', is_error }] },
      ];
      const asking = { protocol: 'messages' as const, tools: [tool('Write', FILE)], headers: CLAUDE };
      return (await exchange({ calls: [call('Write', input)] }, { ...asking, more: { messages } })).requests.length;
    };
    expect([await after(false), await after(true)]).toEqual([1, 3]);
  });

  const ORDER_SLIP = slip('shop_order', { count: 1 });
  test.each([
    ['the agent refused it', SLIP, history([SLIP, 'Validation failed for tool "write"'])],
    ['it has refused it since', SLIP, history([SLIP, 'Wrote.'], [SLIP, 'Validation failed for tool "write"'])],
    ['the call has another fault too', slip('write', { path: 'a' }), RAN],
    ['it was in a call to another tool', slip('bash', { command: 'ls' }), RAN],
    ["the tool is not the agent's own", ORDER_SLIP, history([ORDER_SLIP, 'Ordered.'])],
  ])('is retried if %s', async (_, made, messages) => {
    expect(await requestsFor(made, messages)).toBe(3);
  });

  test('is retried under onExhausted: error', async () => {
    expect(await requestsFor(SLIP, RAN, { onExhausted: 'error' })).toBe(3);
  });
});

describe('the error', () => {
  const errorFor = async (headers?: Record<string, string>) => {
    const asking = { tools: [tool('bash', { timeout: { type: 'boolean' } })], headers };
    return exchange({ calls: [call('bash', { timeout: 500 })] }, asking, { onExhausted: headers && 'error' });
  };

  test('is what any other client gets by default, and it names onExhausted', async () => {
    const asked = await errorFor();
    expect(asked.status).toBe(400);
    expect(errorIn(asked).message).toMatch(/^bash: \/timeout must be .* onExhausted to pass\.$/);
    expect(asked.done).toMatchObject({ agent: undefined, label: undefined });
  });

  test.each([PI, QWEN, OPENCODE])('has no word that makes $user-agent ask again', async (headers) => {
    const asked = await errorFor(headers);
    expect(errorIn(asked).code).toBe('wrong_type');
    expect(asked.received).not.toMatch(/timeout|500/);
    expect(asked.received.includes('onExhausted')).toBe(headers !== OPENCODE);
  });

  test('has a status at which Claude Code does not ask again', async () => {
    expect((await errorFor(CLAUDE)).status).toBe(424);
  });
});

test("a request is labelled by agent and conversation, and the client's own label wins", async () => {
  const headers = { ...CODEX, 'session-id': 'abc' };
  const { done } = await exchange({ text: 'Hello.' }, { headers });
  expect(done).toMatchObject({ label: 'codex', agent: 'codex', conversation: 'abc' });
  const own = await exchange({ text: 'Hello.' }, { headers: { ...headers, 'x-callsieve-label': 'nightly' } });
  expect(own.done).toMatchObject({ label: 'nightly', agent: 'codex' });
});

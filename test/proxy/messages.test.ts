import { expect, test } from 'vitest';
import { ask, BAD, errorIn, eventsIn, GOOD, TOOLS } from '../support/clients.ts';
import { startProxy } from '../support/proxy.ts';
import { editing, type Handler, json, startUpstream } from '../support/upstream.ts';
import type { Loose } from '../support/wire/dialect.ts';

const protocol = 'messages' as const;

const containing = (...content: object[]): Handler =>
  json({
    id: 'msg_1',
    type: 'message',
    role: 'assistant',
    content,
    stop_reason: 'tool_use',
    usage: { input_tokens: 1, output_tokens: 1 },
  });
const use = ({ name, arguments: text }: typeof GOOD, more: object = {}) => ({
  type: 'tool_use',
  id: 'toolu_1',
  name,
  input: JSON.parse(text),
  ...more,
});

test.each([false, true])(
  "the client gets the first attempt's thinking and none of a retry's (stream: %s)",
  async (stream) => {
    const upstream = await startUpstream(
      { reasoning: 'First.', calls: [BAD] },
      { reasoning: 'Second.', calls: [BAD] },
      { reasoning: 'Third.', calls: [GOOD] },
    );
    const proxy = await startProxy({ upstream: upstream.url });
    expect((await ask(proxy, { protocol, stream })).result.content).toMatchObject([
      { thinking: 'First.', signature: expect.stringMatching(/^signed-/) },
      { type: 'tool_use' },
    ]);

    upstream.script({ calls: [BAD] }, { reasoning: 'Second.', calls: [GOOD] });
    expect((await ask(proxy, { protocol, stream })).result.content).toMatchObject([{ type: 'tool_use' }]);
  },
);

test('arguments that the SDK would silently close are rejected', async () => {
  const upstream = await startUpstream({ calls: [{ ...GOOD, arguments: '{"room":"attic","guests":2,"note":"lo' }] });
  expect(errorIn(await ask(await startProxy({ upstream: upstream.url }), { protocol, stream: true })).code).toBe(
    'malformed_arguments',
  );
});

test.each<[string, (event: Loose) => Loose]>([
  ['a gap in the indexes', (event) => ('index' in event ? { ...event, index: event.index * 2 + 1 } : event)],
  ['one index for all blocks', (event) => ('index' in event ? { ...event, index: 0 } : event)],
  ['message_start twice', (event) => (event.message ? [event, event] : event)],
  ['no message_stop', (event) => (event.type === 'message_stop' ? [] : event)],
  ['no usage at the end', (event) => ({ ...event, usage: undefined })],
  ['blocks that are never closed', (event) => (event.type === 'content_block_stop' ? [] : event)],
  [
    'end_turn beside a call',
    (event) => (event.delta?.stop_reason ? { ...event, delta: { stop_reason: 'end_turn' } } : event),
  ],
])('a stream with %s is normalised', async (_name, change) => {
  const upstream = await startUpstream(editing({ text: 'Looking.', calls: [GOOD] }, change));
  const asked = await ask(await startProxy({ upstream: upstream.url }), { protocol, stream: true });
  expect(asked).toMatchObject({ text: 'Looking.', calls: [GOOD], result: { stop_reason: 'tool_use' } });
  expect(asked.received.match(/event: content_block_stop/g)).toHaveLength(2);
});

test('a call inside message_start is checked', async () => {
  const inStart = (call: typeof GOOD) =>
    editing({}, (event) => (event.message ? { ...event, message: { ...event.message, content: [use(call)] } } : event));
  const upstream = await startUpstream(inStart(BAD), inStart(GOOD));
  const asked = await ask(await startProxy({ upstream: upstream.url }), { protocol, stream: true });
  expect(asked.calls).toEqual([GOOD]);
  expect(asked.received).not.toContain('two');
});

test.each<[string, object[], object]>([
  [
    'a built-in',
    [use({ name: 'bash', arguments: '{"command":"ls"}' })],
    { tools: [{ type: 'bash_20250124', name: 'bash' }] },
  ],
  [
    'a toolset',
    [use({ name: 'click', arguments: '{}' }, { toolset_name: 'computer' })],
    { tools: [{ type: 'computer_toolset_20260801' }] },
  ],
  [
    'a server-run tool',
    [{ type: 'server_tool_use', id: 'srv_1', name: 'web_search', input: {} }],
    { tool_choice: { type: 'any' } },
  ],
  [
    'a tool that the history adds',
    [use(GOOD)],
    {
      tools: [],
      messages: [
        {
          role: 'user',
          content: [
            {
              type: 'tool_addition',
              tool: { type: 'tool_definition', definition: { name: GOOD.name, input_schema: TOOLS[0]?.parameters } },
            },
          ],
        },
      ],
    },
  ],
])('%s is not taken for an invention', async (_name, content, more) => {
  const upstream = await startUpstream(containing(...content));
  const { headers } = await ask(await startProxy({ upstream: upstream.url }), { protocol, more });
  expect(headers.get('x-callsieve-outcome')).toBe('passed');
});

test.each([
  ['web_search', 3],
  ['bash_code_execution', 1],
])('after the server ran %s there are %i attempts', async (name, attempts) => {
  const upstream = await startUpstream(containing({ type: 'server_tool_use', id: 'srv_1', name, input: {} }, use(BAD)));
  expect(errorIn(await ask(await startProxy({ upstream: upstream.url }), { protocol }))).toMatchObject({
    code: 'wrong_type',
    attempts,
  });
});

test("callsieve's own errors have Anthropic's shape", async () => {
  const upstream = await startUpstream();
  const { error } = await ask(await startProxy({ upstream: upstream.url, clientKeys: ['another-key'] }), { protocol });
  expect(error.error).toMatchObject({ type: 'error', error: { type: 'authentication_error' } });
});

test('a thread with tools is refused with the code at which the SDK goes on without one', async () => {
  const upstream = await startUpstream({ text: 'Hello.' });
  const proxy = await startProxy({ upstream: upstream.url });
  const more = { thread: { type: 'create' } };
  const asked = await ask(proxy, { protocol, more });
  expect([asked.status, upstream.requests]).toEqual([400, []]);
  expect(errorIn(asked).details).toEqual({ error_code: 'thread_unsupported_request' });
  expect(await ask(proxy, { protocol, more, tools: [] })).toMatchObject({ text: 'Hello.' });
});

test("llama.cpp's stream, whose calls begin with no input, passes as it is", async () => {
  const bare = (event: Loose) =>
    event.content_block ? { ...event, content_block: { ...event.content_block, input: undefined } } : event;
  const upstream = await startUpstream(editing({ calls: [GOOD], pieces: 9 }, bare));
  const { calls, received } = await ask(await startProxy({ upstream: upstream.url }), { protocol, stream: true });
  expect(calls).toEqual([GOOD]);
  expect(received.match(/input_json_delta/g)).toHaveLength(3);
});

test('an input that comes whole at the start is sent as a delta, which is all that some clients read', async () => {
  const atStart = (event: Loose) =>
    event.content_block ? { ...event, content_block: use(GOOD) } : event.delta?.partial_json ? [] : event;
  const upstream = await startUpstream(editing({ calls: [GOOD] }, atStart));
  const { received } = await ask(await startProxy({ upstream: upstream.url }), { protocol, stream: true });
  expect(eventsIn(received).flatMap(({ delta }) => delta?.partial_json ?? [])).toEqual([GOOD.arguments]);
});

test('a streamed compaction is replayed with its summary', async () => {
  const compacting = (event: Loose) => {
    if (event.index !== 0 || event.type === 'content_block_stop') return event;
    return event.delta
      ? { ...event, delta: { type: 'compaction_delta', content: event.delta.text } }
      : { ...event, content_block: { type: 'compaction', content: null } };
  };
  const upstream = await startUpstream(editing({ text: 'So far.', calls: [BAD], pieces: 99 }, compacting), {
    calls: [GOOD],
  });
  await ask(await startProxy({ upstream: upstream.url }), { protocol, stream: true });
  expect(upstream.requests[1]?.body.messages[1].content[0]).toEqual({ type: 'compaction', content: 'So far.' });
});

test('empty content that comes as null is normalised', async () => {
  const upstream = await startUpstream(json({ type: 'message', content: null, stop_reason: 'max_tokens' }));
  const { result } = await ask(await startProxy({ upstream: upstream.url }), { protocol });
  expect(result).toMatchObject({ content: [], stop_reason: 'max_tokens' });
});

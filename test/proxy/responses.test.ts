import { describe, expect, test } from 'vitest';
import { ask, BAD, errorIn, eventsIn, GOOD, LIST, TOOLS } from '../support/clients.ts';
import { startProxy } from '../support/proxy.ts';
import { editing, type Handler, json, startUpstream } from '../support/upstream.ts';
import type { Loose } from '../support/wire/dialect.ts';

const protocol = 'responses' as const;
const STREAM = { protocol, stream: true };
const FUNCTIONS = TOOLS.map((tool) => ({ type: 'function', ...tool }));

const outputting = (...output: object[]): Handler =>
  json({ id: 'resp_1', object: 'response', status: 'completed', output });
const item = (call: object, more: object = {}) => ({
  id: 'fc_1',
  type: 'function_call',
  call_id: 'call_1',
  status: 'completed',
  ...call,
  ...more,
});

test('a spliced stream is numbered without gaps, and its closing output is what was sent', async () => {
  const upstream = await startUpstream(
    { reasoning: 'Hm.', text: 'Looking. <tool_call>{"name": "book_room", "arguments": {' },
    { reasoning: 'Ah.', text: 'Sorry.', calls: [LIST, GOOD] },
  );
  const { received } = await ask(await startProxy({ upstream: upstream.url }), STREAM);
  const events = eventsIn(received);
  const done = events.filter(({ type }) => type === 'response.output_item.done');
  expect(events.map((event) => event.sequence_number)).toEqual([...events.keys()]);
  expect(done.map((event) => [event.output_index, event.item.id])).toEqual([
    ...['rs_0', 'msg_0', 'rs_1', 'fc_call_1_0', 'fc_call_1_1'].entries(),
  ]);
  expect(events.at(-1).response).toMatchObject({ id: 'resp_0', output: done.map((event) => event.item) });
  expect(received).not.toMatch(/<tool_call>|Sorry/);
});

test('encrypted reasoning is held with its call', async () => {
  const upstream = await startUpstream({ reasoning: 'Hm.', calls: [BAD] }, { reasoning: 'Ah.', calls: [GOOD] });
  const { received } = await ask(await startProxy({ upstream: upstream.url }), {
    ...STREAM,
    more: { include: ['reasoning.encrypted_content'] },
  });
  expect(upstream.requests[1]?.text).toContain('sealed-0');
  expect(received).toBe(upstream.requests[1]?.sent);
});

describe('a stored response', () => {
  const STORED = { ...STREAM, more: { store: undefined } };

  test('is retried under its own id while it has no text', async () => {
    const upstream = await startUpstream({ reasoning: 'Hm.', calls: [BAD] }, { calls: [GOOD] });
    const { received } = await ask(await startProxy({ upstream: upstream.url }), STORED);
    expect(received).toBe(upstream.requests[1]?.sent);
  });

  test('is not retried once its id is out', async () => {
    const upstream = await startUpstream({ text: 'Looking.', calls: [BAD] }, { calls: [GOOD] });
    expect(errorIn(await ask(await startProxy({ upstream: upstream.url }), STORED))).toMatchObject({
      code: 'wrong_type',
      attempts: 1,
    });
  });

  test('is retried all the same if the server says that it stores nothing', async () => {
    const unstored = editing({ text: 'Looking.', calls: [BAD] }, (event) =>
      event.response ? { ...event, response: { ...event.response, store: false } } : event,
    );
    const upstream = await startUpstream(unstored, { calls: [GOOD] });
    expect(await ask(await startProxy({ upstream: upstream.url }), STORED)).toMatchObject({
      text: 'Looking.',
      calls: [GOOD],
    });
  });

  test('is not given a call that the server does not have', async () => {
    const upstream = await startUpstream(
      { text: `<function=book_room>${GOOD.arguments}</function>` },
      { calls: [GOOD] },
    );
    const { result } = await ask(await startProxy({ upstream: upstream.url, repair: true }), STORED);
    expect(result).toMatchObject({ id: 'resp_1', output: [{ call_id: 'call_1_0' }] });
  });
});

test.each([
  ['a conversation', outputting(item(BAD)), { conversation: 'conv_1' }],
  ['a tool that the server ran', outputting({ id: 'mcp_1', type: 'mcp_call', name: 'pay' }, item(BAD)), {}],
])('there is no hidden retry after %s', async (_name, reply, more) => {
  const upstream = await startUpstream(reply);
  expect(errorIn(await ask(await startProxy({ upstream: upstream.url }), { protocol, more }))).toMatchObject({
    code: 'wrong_type',
    attempts: 1,
  });
});

test('a background request with tools is refused', async () => {
  const upstream = await startUpstream();
  const asked = await ask(await startProxy({ upstream: upstream.url }), { protocol, more: { background: true } });
  expect([asked.status, upstream.requests]).toEqual([400, []]);
  expect(errorIn(asked).message).toContain('background');
});

describe('tools is not the whole list', () => {
  const search = { id: 'ts_1', type: 'tool_search_output', tools: FUNCTIONS };
  test.each<[string, (call: object) => object[], object]>([
    [
      'a namespace',
      (call) => [item(call, { namespace: 'hotel' })],
      { tools: [{ type: 'namespace', name: 'hotel', tools: FUNCTIONS }] },
    ],
    ['a search in the history', (call) => [item(call)], { tools: [{ type: 'tool_search' }], input: [search] }],
    ['a search in the reply', (call) => [search, item(call)], { tools: [{ type: 'tool_search' }] }],
  ])('%s brings tools, which are checked', async (_name, output, more) => {
    const upstream = await startUpstream(outputting(...output(BAD)), outputting(...output(GOOD)));
    const proxy = await startProxy({ upstream: upstream.url });
    expect(await ask(proxy, { protocol, more })).toMatchObject({ calls: [GOOD] });
    expect(proxy.log.find(({ faults }) => faults).faults).toMatchObject([{ code: 'wrong_type' }]);
  });

  test('built-in calls pass if they are declared, and only then', async () => {
    const upstream = await startUpstream(
      outputting(
        { id: 'ws_1', type: 'web_search_call' },
        { id: 'cu_1', type: 'computer_call', call_id: 'call_1', action: { type: 'click' } },
      ),
    );
    const proxy = await startProxy({ upstream: upstream.url });
    expect(
      await ask(proxy, { protocol, more: { tools: [{ type: 'web_search' }, { type: 'computer_use_preview' }] } }),
    ).toMatchObject({ status: 200 });
    expect(errorIn(await ask(proxy, { protocol }))).toMatchObject({ code: 'unknown_tool', attempts: 3 });
  });

  test('an undeclared name passes and is logged where a stored prompt may declare it', async () => {
    const upstream = await startUpstream(outputting(item({ name: 'elsewhere', arguments: '{}' })));
    const proxy = await startProxy({ upstream: upstream.url });
    expect((await ask(proxy, { protocol, more: { prompt: { id: 'pmpt_1' } } })).calls).toHaveLength(1);
    expect(proxy.log).toContainEqual(expect.objectContaining({ event: 'tool_not_checked', tool: 'elsewhere' }));
  });
});

describe('a stream whose events disagree or are missing', () => {
  const isCallEvent = (event: Loose) => event.item || /arguments/.test(event.type);
  const CHANGES: Record<string, (event: Loose) => Loose> = {
    'no deltas': (event) => (event.type.endsWith('arguments.delta') ? [] : event),
    'no indexes and no sequence numbers': (event) => ({
      ...event,
      output_index: undefined,
      content_index: undefined,
      sequence_number: undefined,
    }),
    'a call only in the closing output': (event) => (event.output_index === 1 && isCallEvent(event) ? [] : event),
    'everything only in the closing output': (event) => (event.response ? event : []),
    'no announcements of items': (event) => (event.response || event.type.endsWith('item.done') ? event : []),
    'no output_item.added': (event) => (event.type.endsWith('item.added') ? [] : event),
    'nothing but deltas and the closing output': (event) => (event.response || event.delta ? event : []),
    'each item announced twice': (event) => (event.type.endsWith('item.added') ? [event, event] : event),
    'one index for all items, and the message left open and listed last (Ollama)': (event) => {
      if (event.response)
        return { ...event, response: { ...event.response, output: event.response.output.toReversed() } };
      return event.output_index === 0 && event.type.endsWith('.done') ? [] : { ...event, output_index: 0 };
    },
    'no indexes, and a call known by its call_id alone (llama.cpp)': (event) =>
      JSON.parse(
        JSON.stringify({ ...event, output_index: undefined, content_index: undefined })
          .replace(/"id":"fc_\w+",/, '')
          .replace('"item_id":"fc_', '"item_id":"'),
      ),
    'a closing output with new ids and without the message (vLLM)': (event) => {
      if (event.type !== 'response.completed') return event;
      const output = [{ ...event.response.output[1], id: 'fc_new', call_id: 'call_new' }];
      return { ...event, response: { ...event.response, output } };
    },
    'no closing of items': (event) => (event.type.endsWith('item.done') ? [] : event),
  };

  test.each(Object.entries(CHANGES))('%s is normalised and checked', async (_name, change) => {
    const upstream = await startUpstream(editing({ text: 'Looking.', calls: [GOOD] }, change));
    const proxy = await startProxy({ upstream: upstream.url, retries: 0 });
    const asked = await ask(proxy, STREAM);
    expect(asked).toMatchObject({ text: 'Looking.', calls: [GOOD] });
    const joined = (type: string) =>
      eventsIn(asked.received)
        .flatMap((event) => (event.type === type ? event.delta : []))
        .join('');
    expect([joined('response.output_text.delta'), joined('response.function_call_arguments.delta')]).toEqual([
      'Looking.',
      GOOD.arguments,
    ]);

    upstream.script(editing({ text: 'Looking.', calls: [BAD] }, change));
    const refused = await ask(proxy, STREAM);
    expect(errorIn(refused).code).toBe('wrong_type');
    expect(refused.received).not.toContain('call_1');
  });

  test.each<[string, (event: Loose) => Loose]>([
    ['a delta that is no text', (event) => (event.delta ? [event, { ...event, delta: ['roof'] }] : event)],
    [
      'a second arguments.done',
      (event) => (event.type.endsWith('arguments.done') ? [{ ...event, arguments: '{"room":"roof"}' }, event] : event),
    ],
  ])('%s does not reach the client', async (_name, change) => {
    const upstream = await startUpstream(editing({ calls: [GOOD] }, change));
    const { calls, received } = await ask(await startProxy({ upstream: upstream.url }), STREAM);
    expect(calls).toEqual([GOOD]);
    expect(received).not.toContain('roof');
  });

  test('calls that only their call_id tells apart are all delivered', async () => {
    const bare = (event: Loose) => {
      if (event.response) return { ...event, response: { ...event.response, output: [] } };
      if (event.type.endsWith('item.added') && event.output_index === 0)
        return { ...event, item: { ...event.item, id: undefined } };
      return event.type.endsWith('item.done')
        ? { ...event, output_index: 0, item: { ...event.item, id: undefined } }
        : [];
    };
    const upstream = await startUpstream(editing({ calls: [LIST, GOOD] }, bare));
    expect((await ask(await startProxy({ upstream: upstream.url }), STREAM)).calls).toEqual([LIST, GOOD]);
  });

  test('arguments whose call never shows are an error, not an answer', async () => {
    const orphaned = (event: Loose) =>
      event.item ? [] : event.response ? { ...event, response: { ...event.response, output: [] } } : event;
    const upstream = await startUpstream(editing({ calls: [GOOD] }, orphaned));
    expect(errorIn(await ask(await startProxy({ upstream: upstream.url }), STREAM)).code).toBe('upstream_unreadable');
  });

  test.each(['response.function_call_arguments.delta', 'response.function_call_arguments.done', 'response.completed'])(
    '%s cannot bring an unchecked call',
    async (type) => {
      const change = (event: Loose) =>
        event.type === type ? JSON.parse(JSON.stringify(event).replace('attic', 'roof')) : event;
      const upstream = await startUpstream(editing({ calls: [GOOD], pieces: 99 }, change));
      expect((await ask(await startProxy({ upstream: upstream.url }), STREAM)).received).not.toContain('roof');
    },
  );
});

test("the upstream's failure reaches the client without the calls that it holds", async () => {
  const failing = (event: Loose) =>
    event.type === 'response.completed'
      ? {
          type: 'response.failed',
          response: { ...event.response, error: { code: 'context_length_exceeded', message: 'Full.' } },
        }
      : event;
  const upstream = await startUpstream(editing({ calls: [BAD] }, failing));
  const { error, received } = await ask(await startProxy({ upstream: upstream.url }), STREAM);
  expect(error.message).toBe('Full.');
  expect(eventsIn(received).at(-1)).toMatchObject({
    type: 'response.failed',
    response: { output: [], error: { code: 'context_length_exceeded' } },
  });
});

test('a rejection ends with the one code after which Codex does not resend', async () => {
  const upstream = await startUpstream({ text: 'Looking.', calls: [BAD] });
  const { received } = await ask(await startProxy({ upstream: upstream.url }), STREAM);
  expect(eventsIn(received).slice(-2)).toMatchObject([
    { type: 'error', code: 'wrong_type' },
    { type: 'response.failed', response: { error: { code: 'invalid_prompt' } } },
  ]);
});

describe("Codex's tools, which come in an item", () => {
  const declaring = {
    type: 'additional_tools',
    role: 'developer',
    tools: [{ type: 'namespace', name: 'functions', tools: FUNCTIONS }],
  };
  const CODEX = { ...STREAM, more: { tools: undefined, input: [declaring, { role: 'user', content: 'A room.' }] } };

  test.each([undefined, 'functions'])('are checked and passed, with the namespace %s', async (namespace) => {
    const upstream = await startUpstream(outputting(item(BAD, { namespace })), outputting(item(GOOD, { namespace })));
    const proxy = await startProxy({ upstream: upstream.url });
    expect(await ask(proxy, { ...CODEX, stream: false })).toMatchObject({ calls: [GOOD] });
    expect(proxy.log.find(({ faults }) => faults).faults).toMatchObject([{ code: 'wrong_type' }]);
  });

  test('are watched for leaks', async () => {
    const upstream = await startUpstream(
      { text: `<function=book_room>${GOOD.arguments}</function>` },
      { calls: [GOOD] },
    );
    const { received } = await ask(await startProxy({ upstream: upstream.url }), CODEX);
    expect(received).toBe(upstream.requests[1]?.sent);
  });
});

test('a tool that a search loads keeps the digits of its big numbers', async () => {
  const tools = '[{"type":"function","name":"ping","parameters":{"properties":{"id":{"const":9007199254740993}}}}]';
  const call = JSON.stringify(item({ name: 'ping', arguments: '{"id":9007199254740993}' }));
  const upstream = await startUpstream(json(`{"output":[{"type":"tool_search_output","tools":${tools}},${call}]}`));
  const { headers } = await ask(await startProxy({ upstream: upstream.url }), { protocol });
  expect(headers.get('x-callsieve-outcome')).toBe('passed');
});

test('an empty output that comes as null is normalised', async () => {
  const asNull = (event: Loose) =>
    event.response ? { ...event, response: { ...event.response, output: null } } : event;
  const upstream = await startUpstream(editing({ cut: true }, asNull), json({ status: 'incomplete', output: null }));
  const proxy = await startProxy({ upstream: upstream.url });
  for (const stream of [true, false])
    expect((await ask(proxy, { protocol, stream })).result).toMatchObject({ status: 'incomplete', output: [] });
});

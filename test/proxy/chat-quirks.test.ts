import { EventEmitter, once } from 'node:events';
import { describe, expect, test } from 'vitest';
import { ask, BAD, errorIn, eventsIn, GOOD, LIST, TOOLS } from '../support/clients.ts';
import { startProxy } from '../support/proxy.ts';
import { type Handler, json, SSE, sse, startUpstream } from '../support/upstream.ts';
import { chunk, completion } from '../support/wire/chat.ts';
import { data, type Loose } from '../support/wire/dialect.ts';

type Call = typeof GOOD;

const whole = (call: object, more: object = {}) => ({
  index: 0,
  id: 'first',
  type: 'function',
  function: call,
  ...more,
});
const piece = (fields: object, more: object = {}) => ({ index: 0, function: fields, ...more });
const halves = ({ arguments: text }: Call) => [text.slice(0, 8), text.slice(8)] as const;

const streamOf = (deltas: object[], finish: string | null = 'tool_calls') =>
  sse([...deltas.map((delta) => chunk(delta)), chunk({}, finish), '[DONE]'].map(data));
const streamed = (...pieces: object[]) =>
  streamOf([{ role: 'assistant' }, ...pieces.map((one) => ({ tool_calls: [one] }))]);
const inJson = (calls: unknown, finish: string | null = 'tool_calls') =>
  json(completion({ role: 'assistant', content: null, tool_calls: calls }, finish));

/** Each wraps a call in a broken envelope, after the other calls that it names. */
const QUIRKS: [name: string, stream: boolean, wrap: (call: Call) => Handler, others?: Call[]][] = [
  ['no id and no type', false, (call) => inJson([{ function: call }])],
  ['one id twice', false, (call) => inJson([whole(LIST), whole(call)]), [LIST]],
  ['arguments as an object', false, (call) => inJson([whole({ ...call, arguments: JSON.parse(call.arguments) })])],
  ['no arguments', false, (call) => inJson([whole({ name: LIST.name }, { id: 'other' }), whole(call)]), [LIST]],
  ['a phantom call', false, (call) => inJson([whole({ name: '', arguments: '' }), whole(call)])],
  ['a call that is not in a list', false, (call) => inJson(whole(call))],
  ['stop beside a call', false, (call) => inJson([whole(call)], 'stop')],
  ['no finish reason', false, (call) => inJson([whole(call)], null)],
  ['no role, id, type or index', true, (call) => streamOf([{ tool_calls: [{ function: call }] }])],
  ['one index for two calls', true, (call) => streamed(whole(LIST), whole(call, { id: 'other' })), [LIST]],
  ['one index and one id for two calls', true, (call) => streamed(whole(LIST), whole(call)), [LIST]],
  [
    'two calls of one tool with nothing to tell them apart',
    true,
    (call) => streamed({ function: GOOD }, { function: call }),
    [GOOD],
  ],
  [
    'a gap in the indexes',
    true,
    (call) => streamed(whole(LIST, { index: 1 }), whole(call, { index: 5, id: 'other' })),
    [LIST],
  ],
  [
    'a name in pieces',
    true,
    (call) => streamed(whole({ name: 'book_' }), piece({ name: 'room' }), piece({ arguments: call.arguments })),
  ],
  [
    'a name that comes late',
    true,
    (call) => streamed(whole({ arguments: halves(call)[0] }), piece({ ...call, arguments: halves(call)[1] })),
  ],
  [
    'the name and a new id in each chunk',
    true,
    (call) => streamed(...halves(call).map((text, n) => whole({ ...call, arguments: text }, { id: `id${n}` }))),
  ],
  [
    'cumulative arguments',
    true,
    (call) => streamed(whole({ ...call, arguments: halves(call)[0] }), piece({ arguments: call.arguments })),
  ],
  [
    'the whole arguments once more',
    true,
    (call) =>
      streamed(
        whole({ name: call.name }),
        ...[...halves(call), call.arguments].map((text) => piece({ arguments: text })),
      ),
  ],
  ['arguments as an object', true, (call) => streamed(whole({ ...call, arguments: JSON.parse(call.arguments) }))],
  [
    'pieces under a growing index',
    true,
    (call) =>
      streamed(
        whole({ name: call.name }),
        ...halves(call).map((text, n) => piece({ arguments: text }, { index: n + 1 })),
      ),
  ],
  [
    '{} before the arguments',
    true,
    (call) => streamed(whole({ ...call, arguments: '{}' }), ...halves(call).map((text) => piece({ arguments: text }))),
  ],
  ['{} before the whole call', true, (call) => streamed(whole({ ...call, arguments: '{}' }), whole(call))],
  [
    'a null event',
    true,
    (call) =>
      sse([chunk({ role: 'assistant', tool_calls: [whole(call)] }), null, chunk({}, 'tool_calls'), '[DONE]'].map(data)),
  ],
  ['no finish reason', true, (call) => streamOf([{ role: 'assistant', tool_calls: [whole(call)] }], null)],
  [
    'a call in a choice that was not asked for',
    true,
    (call) => {
      const second = chunk({ tool_calls: [whole(call, { id: 'other' })] }, 'tool_calls');
      second.choices[0].index = 1;
      return sse([chunk({ role: 'assistant', tool_calls: [whole(LIST)] }), second, '[DONE]'].map(data));
    },
    [LIST],
  ],
  ['no [DONE]', true, (call) => sse([data(chunk({ role: 'assistant', tool_calls: [whole(call)] }, 'tool_calls'))])],
  [
    'a call after [DONE]',
    true,
    (call) =>
      sse([chunk({ role: 'assistant' }, 'tool_calls'), '[DONE]', chunk({ tool_calls: [whole(call)] })].map(data)),
  ],
  [
    'a message in place of a delta',
    true,
    (call) => sse([completion({ role: 'assistant', tool_calls: [whole(call)] }, 'tool_calls'), '[DONE]'].map(data)),
  ],
];

describe.each(QUIRKS)('%s (stream: %s)', (_name, stream, wrap, others = []) => {
  test('is normalised', async () => {
    const upstream = await startUpstream(wrap(GOOD));
    const { calls, result, received } = await ask(await startProxy({ upstream: upstream.url }), { stream });
    const [{ message, finish_reason: finish }] = result.choices;
    expect([calls, finish, upstream.requests.length]).toEqual([[...others, GOOD], 'tool_calls', 1]);
    expect(new Set(message.tool_calls.map(({ id }: Loose) => id)).size).toBe(calls.length);
    // Other clients join repeated names and roles.
    expect(received.match(/"name":|"role":/g)).toHaveLength(calls.length + 1);
  });

  test('is still checked', async () => {
    const upstream = await startUpstream(wrap(BAD), { calls: [GOOD] });
    expect(await ask(await startProxy({ upstream: upstream.url }), { stream })).toMatchObject({ calls: [GOOD] });
    expect(upstream.requests).toHaveLength(2);
  });
});

test('empty calls beside text reach no client, and the text stays', async () => {
  const upstream = await startUpstream(
    streamOf(
      [{ role: 'assistant', content: 'Hello', tool_calls: [{}], function_call: { name: '', arguments: '' } }],
      'stop',
    ),
  );
  const asked = await ask(await startProxy({ upstream: upstream.url }), { stream: true });
  expect(asked.text).toBe('Hello');
  expect(asked.received).not.toMatch(/tool_calls|function_call/);
});

test('a message beside a delta cannot replace the checked call', async () => {
  const sly = chunk({ role: 'assistant', tool_calls: [whole(GOOD)] }, 'tool_calls');
  sly.choices[0].message = { tool_calls: [whole(BAD)] };
  const upstream = await startUpstream(sse([sly, '[DONE]'].map(data)));
  expect(await ask(await startProxy({ upstream: upstream.url }), { stream: true })).toMatchObject({ calls: [GOOD] });
});

test('a function_call beside tool_calls is checked too', async () => {
  const upstream = await startUpstream(
    json(completion({ role: 'assistant', tool_calls: [whole(GOOD)], function_call: BAD }, 'tool_calls')),
  );
  expect(errorIn(await ask(await startProxy({ upstream: upstream.url }))).code).toBe('wrong_type');
});

test('text and reasoning that share a chunk with a rejected call are kept', async () => {
  const upstream = await startUpstream(
    streamOf([{ role: 'assistant', reasoning_content: 'Hm.', content: 'On it.', tool_calls: [whole(BAD)] }]),
    { calls: [GOOD] },
  );
  const asked = await ask(await startProxy({ upstream: upstream.url }), { stream: true });
  expect(asked).toMatchObject({ text: 'On it.', calls: [GOOD] });
  expect(eventsIn(asked.received)[0].choices[0].delta).toEqual({ role: 'assistant', reasoning_content: 'Hm.' });
});

test('signatures are replayed, and those of the delivered calls reach the client', async () => {
  const signed = (call: Call, sign: string) =>
    streamOf([
      { role: 'assistant', content: 'On it.' },
      { reasoning_details: [{ type: 'reasoning.encrypted', data: sign }] },
      { tool_calls: [whole(call, { extra_content: { sign } })] },
    ]);
  const upstream = await startUpstream(signed(BAD, 'one'), signed(GOOD, 'two'));
  const { received } = await ask(await startProxy({ upstream: upstream.url }), { stream: true });
  expect(upstream.requests[1]?.body.messages[1]).toMatchObject({
    reasoning_details: [{ data: 'one' }],
    tool_calls: [{ extra_content: { sign: 'one' } }],
  });
  expect(received.match(/"one"|"two"/g)).toEqual(['"two"', '"two"']);
});

describe.each([false, true])('stream: %s', (stream) => {
  test('the older function_call is checked and answered in its own form', async () => {
    const legacy = (call: Call) =>
      stream
        ? streamOf([{ role: 'assistant', content: 'On it.', function_call: call }], 'function_call')
        : json(completion({ role: 'assistant', function_call: call }, 'function_call'));
    const upstream = await startUpstream(legacy(BAD), legacy(GOOD));
    const { result } = await ask(await startProxy({ upstream: upstream.url }), {
      stream,
      more: { tools: undefined, functions: TOOLS },
    });
    expect(result.choices[0]).toMatchObject({ message: { function_call: GOOD }, finish_reason: 'function_call' });
    expect(upstream.requests[1]?.body.messages.slice(1)).toMatchObject([
      { function_call: BAD },
      { role: 'function', name: BAD.name },
    ]);
  });

  test('with n above 1, every choice is valid', async () => {
    const both = (...calls: Call[]) => {
      const choices = calls.map((call, index) => ({
        index,
        [stream ? 'delta' : 'message']: { role: 'assistant', content: `Choice ${index}.`, tool_calls: [whole(call)] },
        finish_reason: 'tool_calls',
      }));
      return stream ? sse([{ ...chunk({}), choices }, '[DONE]'].map(data)) : json({ ...completion({}, null), choices });
    };
    const upstream = await startUpstream(both(GOOD, BAD), both(GOOD, LIST));
    const { result } = await ask(await startProxy({ upstream: upstream.url }), { stream, more: { n: 2 } });
    expect(result.choices).toMatchObject(
      [GOOD, LIST].map((call, index) => ({
        message: { content: `Choice ${index}.`, tool_calls: [{ function: call }] },
      })),
    );
    expect(upstream.requests[1]?.body.messages[1].tool_calls[0].function).toEqual(BAD);
  });

  test.each([
    ['Groq', json({ error: { message: 'Failed to call a function.', code: 'tool_use_failed' } }, 400)],
    ['Ollama', json({ error: { message: "error parsing tool call: raw='{'" } }, 500)],
    ['llama.cpp', json({ error: { message: 'Failed to parse input at pos 12: <tool' } }, 500)],
  ])("%s's parser error is a fault", async (_server, refusal) => {
    const upstream = await startUpstream(refusal);
    expect(errorIn(await ask(await startProxy({ upstream: upstream.url }), { stream }))).toMatchObject({
      code: 'unparsed_call',
      attempts: 3,
    });
  });
});

test("a parser's error inside a stream is retried", async () => {
  const failing = sse([
    data(chunk({ role: 'assistant', content: 'On it.' })),
    `event: error\n${data({ error: { message: 'No.', code: 'tool_use_failed' } })}`,
  ]);
  const upstream = await startUpstream(failing, { calls: [GOOD] });
  expect(await ask(await startProxy({ upstream: upstream.url }), { stream: true })).toMatchObject({
    text: 'On it.',
    calls: [GOOD],
  });
});

test('token counts on the way do not hold back the text after them', async () => {
  const client = new EventEmitter();
  const upstream = await startUpstream(async (response) => {
    const counts = { ...chunk({}), choices: [], usage: { prompt_tokens: 1 } };
    response
      .writeHead(200, SSE)
      .write([chunk({ role: 'assistant' }), counts, chunk({ content: 'Hello.' })].map(data).join(''));
    await once(client, 'text');
    response.end([chunk({}, 'stop'), '[DONE]'].map(data).join(''));
  });
  const onBytes = (sofar: string) => sofar.includes('Hello.') && client.emit('text');
  expect(await ask(await startProxy({ upstream: upstream.url }), { stream: true, onBytes })).toMatchObject({
    text: 'Hello.',
  });
});

describe.each([false, true])("Claude's thinking through OpenRouter (stream: %s)", (stream) => {
  const block = (fields: object) => ({ type: 'reasoning.text', format: 'anthropic-claude-v1', index: 0, ...fields });
  const thinking = (call: Call, signature: string) => {
    const pieces = [{ text: 'Two ' }, { text: 'guests.' }, { signature }].map((fields) => ({
      reasoning_details: [block(fields)],
    }));
    const message = { role: 'assistant', tool_calls: [whole(call)] };
    return stream
      ? streamOf([{ role: 'assistant' }, ...pieces, { tool_calls: [whole(call)] }])
      : json(completion({ ...message, reasoning_details: [block({ text: 'Two guests.', signature })] }, 'tool_calls'));
  };

  test("is replayed whole, and the client gets the first attempt's alone", async () => {
    const upstream = await startUpstream(thinking(BAD, 'sign-1'), thinking(GOOD, 'sign-2'));
    const { calls, received } = await ask(await startProxy({ upstream: upstream.url }), { stream });
    expect(upstream.requests[1]?.body.messages[1].reasoning_details).toEqual([
      block({ text: 'Two guests.', signature: 'sign-1' }),
    ]);
    expect([calls, received.match(/sign-\d/g)]).toEqual([[GOOD], ['sign-1']]);
  });
});

import { describe, expect, test } from 'vitest';
import { ask, LIST, WAYS } from '../support/clients.ts';
import { json } from '../support/upstream.ts';
import { TOKENS } from '../support/wire/dialect.ts';
import { calling, grammarOf, modelServer, recover } from './support.ts';

const booking = (given: object) => ({ name: 'book_room', arguments: given });
const RIGHT = { room: 'attic', guests: 2 };
const BOOKED = [['book_room', RIGHT]];
const NO_GUESTS = calling('book_room', { room: 'attic' });
const regenerated = [booking(RIGHT)];

const tool = (name: string, properties: object, required = Object.keys(properties)) => ({
  name,
  parameters: { type: 'object', properties, required, additionalProperties: false },
});
const TEXT = { type: 'string' };

describe.each(WAYS)('over $protocol, stream $stream', (way) => {
  test.each([
    ['a missing argument', NO_GUESTS],
    ['an invented name', calling('reserve', RIGHT)],
    ['a swallowed call', {}],
    [
      'a leaked call that lacks an argument',
      { text: '<tool_call>{"name":"book_room","arguments":{"room":"attic"}}</tool_call>' },
    ],
    ["the server's parser error", json({ error: { message: 'error parsing tool call: raw=…' } }, 500)],
  ])('%s becomes the right call, and the client sees nothing else', async (_, first) => {
    const { asked, calls, done, bodies } = await recover({ first, regenerated }, way);
    expect([calls, asked.text]).toEqual([BOOKED, '']);
    expect(asked.received).not.toContain('unseen thoughts');
    expect(done).toMatchObject({ outcome: 'retried', ending: 'call' });
    expect(done.attempts[1]).toMatchObject({ strategy: 'regenerate', requests: 2, delivered: true });
    // The server's prompt cache only applies if the request starts as the first did.
    for (const key of ['tools', 'messages', 'input']) expect(bodies[1][key]).toEqual(bodies[0][key]);
    expect(bodies[1].temperature).toBe(0);
  });

  test('text and valid siblings stay, each once', async () => {
    const first = { text: 'Booking it.', calls: [LIST, booking({ room: 'attic' })] };
    const { asked, calls } = await recover({ first, regenerated }, way);
    expect([asked.text, calls]).toEqual(['Booking it.', [['list_rooms', {}], ...BOOKED]]);
  });

  test('a value that nobody gave is not delivered, and the model may ask for it', async () => {
    const model = { first: NO_GUESTS, regenerated, later: { text: 'How many?' } };
    const { asked, calls, done } = await recover(model, { ...way, question: 'The attic, please.' }, { retries: 1 });
    expect([calls, asked.text]).toEqual([[], 'How many?']);
    expect(done.ending).toBe('answer');
    expect(done.attempts.slice(1)).toMatchObject([{ dropped: 'unsupported_value' }, { strategy: 'feedback' }]);
  });
});

test('a stored Responses stream that has shown text is recovered under its own ids', async () => {
  const asking = { protocol: 'responses', stream: true, more: { store: true } } as const;
  const { asked, calls } = await recover({ first: { text: 'Booking it.', ...NO_GUESTS }, regenerated }, asking);
  expect(calls).toEqual(BOOKED);
  expect(asked.result.output.at(-1).call_id).toBe('call_0_0');
});

test('a swallowed call is regenerated although it ran to the token limit', async () => {
  const { calls } = await recover({ first: { cut: true }, regenerated }, { more: { max_tokens: TOKENS.output } });
  expect(calls).toEqual(BOOKED);
});

describe('valid values', () => {
  const LONG = 'All work and no play. '.repeat(500);
  const tools = [
    tool('write', { path: TEXT, content: TEXT }),
    tool('edit', { edits: { type: 'array', items: tool('', { line: { type: 'integer' }, text: TEXT }).parameters } }),
  ];

  test('one stray key does not cost a long value again, nor a second sample', async () => {
    const first = calling('write', { path: 'a.txt', content: LONG, encoding: 'utf8' });
    const { calls, bodies } = await recover(
      { first, regenerated: [{ name: 'write', arguments: { path: 'a.txt' } }] },
      { tools },
    );
    expect(calls).toEqual([['write', { path: 'a.txt', content: LONG }]]);
    expect(bodies).toHaveLength(2);
    // Were the path free, a model could write the file into it.
    expect(grammarOf(bodies[1]).properties.arguments.properties).toEqual({ path: { enum: ['a.txt'] } });
  });

  test('nor does a fault beside a long value deep in the call', async () => {
    const first = calling('edit', { edits: [{ line: 4, text: LONG }, { text: 'b' }] });
    const fresh = { name: 'edit', arguments: { edits: [{ line: 4 }, { line: 9 }] } };
    const { calls, bodies } = await recover({ first, regenerated: [fresh] }, { tools, question: 'Lines 4 and 9.' });
    expect(calls).toEqual([
      [
        'edit',
        {
          edits: [
            { line: 4, text: LONG },
            { line: 9, text: 'b' },
          ],
        },
      ],
    ]);
    expect(JSON.stringify(grammarOf(bodies[1]))).not.toContain('"text"');
  });

  test('keep their bytes, whatever the model writes in their place', async () => {
    const pay = tool('pay', { id: { type: 'integer' }, sum: { type: 'number' }, to: TEXT });
    const first = calling('pay', '{"id": 9007199254740993, "sum": 1.50}');
    const fresh = { name: 'pay', arguments: { id: 5, sum: 6, to: 'Ada' } };
    const { asked } = await recover({ first, regenerated: [fresh] }, { tools: [pay], question: 'Pay Ada.' });
    expect(asked.calls[0]?.arguments).toBe('{"id":9007199254740993,"sum":1.50,"to":"Ada"}');
  });

  test('tell the model which of two calls to one tool it is writing', async () => {
    const first = { calls: [booking(RIGHT), booking({ room: 'cellar' })] };
    const model = { first, regenerated: [booking({ room: 'cellar', guests: 5 })] };
    const { calls, bodies } = await recover(model, { question: 'The attic for 2 and the cellar for 5.' });
    expect(calls).toEqual([...BOOKED, ['book_room', { room: 'cellar', guests: 5 }]]);
    expect(grammarOf(bodies[1]).properties.arguments.properties.room).toEqual({ enum: ['cellar'] });
  });
});

describe('a candidate is dropped', () => {
  const question = 'The attic for 2, or else the cellar for 5. Do a dry run.';
  const droppedAs = async (...args: Parameters<typeof recover>) => {
    const { calls, done } = await recover(...args);
    expect(calls).toEqual([]);
    return done.attempts[1]?.dropped;
  };

  test('if two samples differ', async () => {
    const model = { first: NO_GUESTS, regenerated: [booking(RIGHT), booking({ ...RIGHT, guests: 5 })] };
    expect(await droppedAs(model, { question })).toBe('samples_differ');
  });

  test('if the model wrote another call, whose values must not be mixed with the first', async () => {
    const model = { first: NO_GUESTS, regenerated: [booking({ room: 'cellar', guests: 5 })] };
    expect(await droppedAs(model, { question })).toBe('samples_differ');
  });

  test('if an undeclared argument held something that the user asked for', async () => {
    const model = { first: calling('book_room', { ...RIGHT, dry_run: true }), regenerated };
    expect(await droppedAs(model, { question })).toBe('unsupported_value');
  });

  test('if no tool was named and the call takes nothing from the conversation', async () => {
    const tools = [tool('list_alerts', { order: { enum: ['up', 'down'] } }, [])];
    const model = { first: {}, regenerated: [{ name: 'list_alerts', arguments: { order: 'up' } }] };
    expect(await droppedAs(model, { tools, question: 'Thanks!' })).toBe('unsupported_value');
  });

  test('if a new text only copies another argument', async () => {
    const tools = [tool('ship', { from: TEXT, to: TEXT })];
    const model = {
      first: calling('ship', { from: 'Oslo' }),
      regenerated: [{ name: 'ship', arguments: { from: 'Oslo', to: 'Oslo' } }],
    };
    expect(await droppedAs(model, { tools, question: 'Ship it from Oslo.' })).toBe('unsupported_value');
  });

  test('if leaving out an optional value of a swallowed call could change what it means', async () => {
    const tools = [tool('weather', { city: TEXT, units: { enum: ['metric', 'imperial'] } }, ['city'])];
    const model = { first: {}, regenerated: [{ name: 'weather', arguments: { city: 'Oslo', units: 'imperial' } }] };
    expect(await droppedAs(model, { tools, question: 'Oslo, in Fahrenheit?' })).toBe('unsupported_value');
  });

  test('if it only repeats a call that the turn has made', async () => {
    const made = { id: 'earlier', type: 'function', function: { name: 'book_room', arguments: JSON.stringify(RIGHT) } };
    const messages = [
      { role: 'user', content: question },
      { role: 'assistant', tool_calls: [made] },
      { role: 'tool', tool_call_id: 'earlier', content: 'Booked.' },
    ];
    expect(await droppedAs({ first: {}, regenerated }, { more: { messages } })).toBe('repeated_call');
  });
});

test('an optional value that nobody asked for is left out, and a default needs no mention', async () => {
  const tools = [tool('find', { city: TEXT, limit: { type: 'integer', default: 10 }, tag: TEXT }, ['city', 'limit'])];
  const fresh = { name: 'find', arguments: { city: 'Oslo', limit: 10, tag: 'luxury' } };
  const { calls } = await recover(
    { first: calling('find', {}), regenerated: [fresh] },
    { tools, question: 'In Oslo.' },
  );
  expect(calls).toEqual([['find', { city: 'Oslo', limit: 10 }]]);
});

test('a regenerated call must pass the original schema and every rule', async () => {
  const zero = await recover(
    { first: NO_GUESTS, regenerated: [booking({ ...RIGHT, guests: 0 })] },
    { question: 'Attic for 0.' },
  );
  expect(zero.done.attempts[1]?.faults).toMatchObject([{ code: 'invalid_value', path: '/guests' }]);
  const gates = [{ require: ['list_rooms'], beforeTools: ['book_room'] }];
  const gated = await recover({ first: {}, regenerated }, {}, { gates });
  expect(gated.done.attempts[1]?.faults).toMatchObject([{ code: 'unmet_gate' }]);
  expect([zero.calls, gated.calls]).toEqual([[], []]);
});

test.each([
  ['a cut call', { ...calling('book_room', '{"room":'), cut: true }, {}],
  ['an invented name for the opposite of every tool', calling('cancel_room', RIGHT), {}],
  ['a denied tool', calling('book_room', RIGHT), { policy: { deny: ['book_room'] } }],
])('%s gets feedback and no grammar', async (_, first, settings) => {
  const { done, bodies } = await recover({ first, regenerated }, {}, settings);
  expect(done.attempts.map(({ strategy }) => strategy)).toEqual([undefined, 'feedback']);
  expect(bodies.some(grammarOf)).toBe(false);
});

test('a required call that the server did not force is regenerated, without the forced choice', async () => {
  const { calls, bodies } = await recover({ first: { text: ' ' }, regenerated }, { more: { tool_choice: 'required' } });
  expect([calls, bodies[1].tool_choice]).toEqual([BOOKED, undefined]);
});

describe('a server', () => {
  const later = calling('book_room', RIGHT);

  test('that refuses a grammar costs no retry, and is asked once for each model', async () => {
    const model = {
      first: NO_GUESTS,
      regenerated: json({ error: { message: 'no response_format here' } }, 400),
      later,
    };
    const { calls, proxy, upstream } = await recover(model, {}, { retries: 1 });
    expect(calls).toEqual(BOOKED);
    for (const [name, requests] of [
      ['scripted', 2],
      ['other', 3],
    ] as const) {
      upstream.script(modelServer(model));
      await ask(proxy, { more: { model: name } });
      expect(upstream.requests).toHaveLength(requests);
    }
  });

  test('that refuses only the temperature is asked again without it', async () => {
    const honouring = modelServer({ first: {}, regenerated });
    const refusal = json({ error: { message: "'temperature' does not support 0 with this model" } }, 400);
    const { calls } = await recover({
      first: NO_GUESTS,
      regenerated: (response, render, seen) =>
        ('temperature' in seen.body ? refusal : honouring)(response, render, seen),
    });
    expect(calls).toEqual(BOOKED);
  });

  test('that ignores the grammar and makes a call is judged as usual', async () => {
    const { calls, bodies } = await recover({
      first: NO_GUESTS,
      regenerated: (response, render, seen) => json(render(later)[0])(response, render, seen),
    });
    expect([calls, bodies.length]).toEqual([BOOKED, 2]);
  });

  test('that crashes on the grammar still gets feedback', async () => {
    const { calls } = await recover({ first: NO_GUESTS, regenerated: json({ error: 'runner died' }, 500), later });
    expect(calls).toEqual(BOOKED);
  });
});

test('usage: sum counts the unseen requests too', async () => {
  const { asked } = await recover({ first: NO_GUESTS, regenerated }, {}, { usage: 'sum' });
  expect(asked.result.usage.completion_tokens).toBe(3 * TOKENS.output);
});

test.each([
  ['attic', [['note', { room: 'attic' }]]],
  ['invented', []],
])("a forced call that Ollama's parser has read needs support like any other (%s)", async (room, expected) => {
  const call = { id: 'call_1', type: 'function', function: { name: 'note', arguments: JSON.stringify({ room }) } };
  const message = { role: 'assistant', content: '', tool_calls: [call] };
  const regenerated = json({ system_fingerprint: 'fp_ollama', choices: [{ message, finish_reason: 'tool_calls' }] });
  const tools = [{ name: 'note', parameters: { properties: { room: { type: 'string' } }, required: ['room'] } }];
  const { calls } = await recover({ first: calling('note', {}), regenerated }, { tools });
  expect(calls).toEqual(expected);
});

test('a value that only repeats its key is a placeholder', async () => {
  const tools = [
    { name: 'cancel', parameters: { properties: { order_id: { type: 'string' } }, required: ['order_id'] } },
  ];
  const regenerated = [{ name: 'cancel', arguments: { order_id: 'order' } }];
  const { calls, done } = await recover(
    { first: calling('cancel', {}), regenerated },
    { tools, question: 'Cancel my order.' },
  );
  expect([calls, done.attempts[1]?.dropped]).toEqual([[], 'unsupported_value']);
});

import { EventEmitter, once } from 'node:events';
import { describe, expect, test } from 'vitest';
import { StreamDeviations } from '../../src/protocols/common/deviations.ts';
import { StreamedArguments } from '../../src/protocols/common/streamed-arguments.ts';
import { BAD, GOOD, PROTOCOLS, WAYS } from '../support/clients.ts';
import { editing, type Handler, json, SSE, sse } from '../support/upstream.ts';
import { play } from '../support/wire/bend.ts';
import { chunk } from '../support/wire/chat.ts';
import { cut, data, type Said } from '../support/wire/dialect.ts';

/** Streams if a whole body was asked for, and the reverse. */
const contrary =
  (said: Said): Handler =>
  (response, render, seen) => {
    seen.body.stream = !seen.body.stream;
    return (seen.body.stream ? sse(render(said)) : json(render(said).join('')))(response, render, seen);
  };

describe.each(WAYS)('$protocol: the client gets what it asked for (stream: $stream)', (way) => {
  test('with reasoning, text and calls', async () => {
    const played = await play([contrary({ reasoning: 'Two.', text: 'On it.', calls: [GOOD] })], way);
    expect(played).toMatchObject({ text: 'On it.', calls: [GOOD], attempts: 1 });
    expect(played.received).toContain('Two.');
    expect(played.headers.get('content-type')).toContain(way.stream ? 'event-stream' : 'json');
  });

  test('after a retry', async () => {
    const played = await play(
      [BAD, GOOD].map((call) => contrary({ text: 'On it.', calls: [call] })),
      way,
    );
    expect(played).toMatchObject({ text: 'On it.', calls: [GOOD], attempts: 2 });
  });

  test('after a leaked call is lifted', async () => {
    const text = `On it.\n<tool_call>{"name":"book_room","arguments":${GOOD.arguments}}</tool_call>`;
    const played = await play([contrary({ text })], way, { repair: true });
    expect([played.text.trim(), played.calls]).toEqual(['On it.', [GOOD]]);
  });
});

test('Responses: an empty closing output is filled', async () => {
  const reply = editing({ calls: [GOOD] }, (event) =>
    event.response ? { ...event, response: { ...event.response, output: [] } } : event,
  );
  expect(await play([reply], { protocol: 'responses', stream: true })).toMatchObject({ calls: [GOOD], attempts: 1 });
});

test('Responses: reasoning is live where there are no tools', async () => {
  const client = new EventEmitter();
  const reply: Handler = async (response, render) => {
    const events = render({ reasoning: 'Two.', text: 'Hello.' });
    const at = events.findIndex((event) => event.includes('"message"'));
    response.writeHead(200, SSE).write(events.slice(0, at).join(''));
    await once(client, 'reasoning');
    response.end(events.slice(at).join(''));
  };
  const onBytes = (sofar: string) => sofar.includes('Two.') && client.emit('reasoning');
  const played = await play([reply], {
    protocol: 'responses',
    stream: true,
    tools: [],
    more: { store: true },
    onBytes,
  });
  expect(played.text).toBe('Hello.');
});

test('Messages: {} before the input, and pieces under new indexes', async () => {
  let index = 0;
  const reply = editing({ calls: [GOOD] }, (event) => {
    if (event.type !== 'content_block_delta') return event;
    const placeholder = { ...event, delta: { ...event.delta, partial_json: '{}' } };
    return index++ === 0 ? [placeholder, event] : { ...event, index };
  });
  expect(await play([reply], { protocol: 'messages', stream: true })).toMatchObject({ calls: [GOOD], attempts: 1 });
});

test.each(PROTOCOLS)('%s: long arguments that come whole in each chunk stay under the limit', async (protocol) => {
  const call = { ...GOOD, arguments: JSON.stringify({ room: 'attic', guests: 2, note: 'quiet '.repeat(40_000) }) };
  const said = { calls: [call], pieces: 800 };
  let sofar = '';
  const grow = (piece: string) => (sofar += piece);
  const chatReply = () => {
    const pieces = cut(call.arguments, said).map((piece) => ({
      index: 0,
      id: 'a',
      function: { ...call, arguments: grow(piece) },
    }));
    return sse([...pieces.map((piece) => chunk({ tool_calls: [piece] })), chunk({}, 'tool_calls'), '[DONE]'].map(data));
  };
  const reply =
    protocol === 'chat'
      ? chatReply()
      : editing(said, (event) => {
          if (typeof event.delta === 'string') return { ...event, delta: grow(event.delta) };
          const piece = event.delta?.partial_json;
          return piece ? { ...event, delta: { ...event.delta, partial_json: grow(piece) } } : event;
        });
  const { calls, attempts } = await play([reply], { protocol, stream: true });
  expect([calls[0]?.arguments === call.arguments, attempts]).toEqual([true, 1]);
});

test('sound arguments are joined as they came, wherever they are cut', () => {
  for (const text of ['{"a":{"a":{"a":{}}}}', '{}', '{"a":"{}{}"}', '{} ']) {
    for (let pieces = 1; pieces <= text.length; pieces++) {
      const deviations = new StreamDeviations();
      const joined = new StreamedArguments(true, deviations);
      for (const piece of cut(text, { pieces })) joined.add(piece);
      expect([joined.text(), deviations.first]).toEqual([text, undefined]);
    }
  }
});
